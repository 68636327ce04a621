#include "subagents/storage/space.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {

Space space_from(const struct statvfs& answer) {
  const std::uint64_t block = answer.f_frsize != 0 ? answer.f_frsize : answer.f_bsize;
  // A file system that has eaten into its reserve may state a negative number.
  const bool overdrawn = static_cast<std::int64_t>(answer.f_bavail) < 0;
  Space space{.status = reports::Status::ok,
              .total = size_of(answer.f_blocks, block),
              .available = size_of(overdrawn ? 0 : std::min(answer.f_bavail, answer.f_blocks), block),
              .used = size_of(answer.f_blocks - std::min(answer.f_bfree, answer.f_blocks), block)};
  if (answer.f_files != 0) {  // some make inodes as they need them
    space.inodes = answer.f_files;
    space.inodes_available = std::min(answer.f_favail, answer.f_files);
  }
  return space;
}

Space read_space(const std::string& path) {
  struct statvfs answer {};
  if (::statvfs(path.c_str(), &answer) == 0) return space_from(answer);
  switch (errno) {
    case EACCES:
    case ENOENT:
    case ENOTDIR:
      return {.status = reports::Status::absent};
    case EHOSTDOWN:
    case ENOTCONN:
    case ESTALE:
    case ETIMEDOUT:
      return {.status = reports::Status::stale};
    default:
      return {.status = reports::Status::failed};
  }
}

struct RemoteSpace::Shared {
  struct Probe {
    std::string path;
    Space space;
    bool waiting = false;  ///< a thread is inside the call
    bool slow = false;     ///< it has kept a thread waiting, so it is asked after its server's other mounts
    std::uint64_t answered_in = 0;
  };
  using Batch = std::vector<std::shared_ptr<Probe>>;

  std::mutex mutex;
  std::condition_variable finished;
  std::map<std::string, std::shared_ptr<Probe>> probes;
  std::map<std::string, int> threads_by_server;
  int threads = 0;
  std::uint64_t round = 0;
  int unfinished = 0;  ///< threads of this round

  /// A thread's body. It gives up the rest of its batch once a later round has taken that over.
  void work(const std::string& server, const Batch& batch, std::uint64_t own_round) {
    ::pthread_setname_np(::pthread_self(), "space-probe");
    std::unique_lock lock(mutex);
    for (const std::shared_ptr<Probe>& probe : batch) {
      if (round != own_round) break;
      probe->waiting = true;
      lock.unlock();
      const Space space = read_space(probe->path);
      lock.lock();
      probe->waiting = false;
      if (space.status == reports::Status::stale) continue;
      probe->space = space;
      probe->answered_in = own_round;
    }
    --threads;
    if (--threads_by_server[server] == 0) threads_by_server.erase(server);
    if (round == own_round && --unfinished == 0) finished.notify_one();
  }
};

RemoteSpace::RemoteSpace() : shared_(std::make_shared<Shared>()) {}

std::vector<Space> RemoteSpace::ask(const std::vector<Request>& requests) {
  Shared& shared = *shared_;
  std::unique_lock lock(shared.mutex);
  ++shared.round;
  shared.unfinished = 0;

  Shared::Batch asked;
  std::map<std::string, Shared::Batch> batches;
  for (const Request& request : requests) {
    std::shared_ptr<Shared::Probe>& probe = shared.probes[request.id + ' ' + request.path];
    if (!probe) probe = std::make_shared<Shared::Probe>(Shared::Probe{request.path});
    probe->slow |= probe->waiting;
    if (!probe->waiting) batches[request.server].push_back(probe);
    asked.push_back(probe);
  }
  std::erase_if(shared.probes, [](const auto& entry) { return entry.second.use_count() == 1; });

  for (auto& [server, batch] : batches) {
    if (shared.threads >= most_threads || shared.threads_by_server[server] >= most_threads_a_server) continue;
    std::ranges::stable_partition(batch, [](const auto& probe) { return !probe->slow; });
    std::thread(&Shared::work, shared_, server, std::move(batch), shared.round).detach();
    ++shared.threads;
    ++shared.threads_by_server[server];
    ++shared.unfinished;
  }
  shared.finished.wait_for(lock, timeout, [&] { return shared.unfinished == 0; });

  std::vector<Space> answers;
  for (const std::shared_ptr<Shared::Probe>& probe : asked) {
    answers.push_back(probe->space);
    if (probe->answered_in != shared.round) answers.back().status = reports::Status::stale;
  }
  return answers;
}

}  // namespace blomers::subagents::kernel
