#include "cli/standalone/private_scheduler.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <thread>

#include "cli/standalone/this_machine.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "dispatch/engines/spool.hpp"
#include "planner/model/gpus.hpp"
#include "scheduler/service/service.hpp"
#include "wire/net/loop_thread.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::dispatch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view names_file = "jobs.json";

service::Settings settings_for(const fs::path& folder) {
  service::Settings settings{.listen = std::nullopt};
  settings.state_dir = folder;
  settings.has_one_user = true;
  settings.planning.threads = 1;  // the tasks need the processors more
  settings.prediction.load = false;
  return settings;
}

/// The latest to be used first.
std::vector<std::pair<fs::file_time_type, fs::path>> state_folders() {
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(default_state_folder("runs"), failure)) {
    const fs::file_time_type used = fs::last_write_time(entry.path() / names_file, failure);
    if (!failure) folders.emplace_back(used, entry.path());
  }
  std::ranges::sort(folders, std::greater{});
  return folders;
}

std::string id_suffix(const fs::path& folder) {
  return '@' + tls::sha256(folder.filename().string()).substr(0, 6);
}

std::optional<fs::path> folder_of_job(const std::string& name) {
  for (const auto& [used, folder] : state_folders()) {
    const Json names = parse_json(read_file(folder / names_file, gibibytes(1)), folder / names_file);
    if (std::ranges::count(string_list_member(names, "jobs"), name) > 0 || name.ends_with(id_suffix(folder)))
      return folder;
  }
  return std::nullopt;
}

bool is_claimed(const fs::path& folder) {
  const FileDescriptor probe(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return probe && ::flock(probe.get(), LOCK_EX | LOCK_NB) != 0;
}

void prune_state_folders() {
  std::error_code ignored;
  for (const auto& [used, folder] : state_folders()) {
    if (fs::file_time_type::clock::now() - used > kept_for && !is_claimed(folder))
      fs::remove_all(folder, ignored);
  }
}

}  // namespace

struct PrivateScheduler::Running {
  explicit Running(const fs::path& folder) : scheduler(loop, system_clock(), settings_for(folder)) {
    enter_this_machine(scheduler.pool().registry());
    for (const auto& [id, job] : scheduler.jobs().queue().jobs()) look_for_gpus_if_needed(id);
    scheduler.jobs().observe_jobs([this] {
      for (const queue::JobId id : scheduler.jobs().changed_jobs()) look_for_gpus_if_needed(id);
    });
    thread.emplace(loop);
  }

  void look_for_gpus_if_needed(queue::JobId id) {
    const queue::QueuedJob* const job = scheduler.jobs().queue().find(id);
    if (has_looked_for_gpus || job == nullptr || std::ranges::none_of(job->job().tasks, model::gpu_count))
      return;
    has_looked_for_gpus = true;
    enter_this_machines_gpus(scheduler.pool().registry());
  }

  bool has_looked_for_gpus = false;
  wire::EventLoop loop;
  service::Service scheduler;
  std::optional<wire::LoopThread> thread;
};

PrivateScheduler::PrivateScheduler(const fs::path& folder) : suffix_(id_suffix(folder)), folder_(folder) {
  std::error_code failure;
  if (fs::create_directories(folder, failure)) fs::permissions(folder, fs::perms::owner_all, failure);
  if (failure)
    throw Error("cannot make " + folder.string() + ": " + failure.message() +
                "; set XDG_STATE_HOME to a folder of yours");
  constexpr std::size_t longest_for_a_socket = 90;
  if (folder.native().size() > longest_for_a_socket) {
    handle_ = FileDescriptor(::open(folder.c_str(), O_PATH | O_CLOEXEC));
    folder_ = "/proc/self/fd/" + std::to_string(handle_.get());
  }
  start_if_free();
}

void PrivateScheduler::start_if_free() {
  if (!ours() && !is_claimed(folder_)) running_ = std::make_unique<Running>(folder_);
}

PrivateScheduler::PrivateScheduler(PrivateScheduler&& other) noexcept = default;
PrivateScheduler::~PrivateScheduler() = default;

std::vector<fs::path> PrivateScheduler::folders_for(const std::string& digest) {
  prune_state_folders();
  std::vector<fs::path> folders;
  for (const auto& [used, folder] : state_folders()) {
    if (folder.filename().string().starts_with(digest)) folders.push_back(folder);
  }
  return folders;
}

fs::path PrivateScheduler::folder_for(const std::string& digest, int number) {
  return default_state_folder("runs") / (number == 1 ? digest : digest + '-' + std::to_string(number));
}

std::optional<PrivateScheduler> PrivateScheduler::start_in(const fs::path& folder) {
  constexpr int most_tries = 40;
  for (int tries = 0; tries < most_tries; ++tries) {
    try {
      if (PrivateScheduler scheduler(folder); scheduler.ours()) return scheduler;
    } catch (const Error&) {
      if (tries > 0 && !is_claimed(folder)) throw;  // otherwise a reader may have been quicker
    }
    std::this_thread::sleep_for(Seconds{0.05});
  }
  return std::nullopt;
}

std::optional<PrivateScheduler> PrivateScheduler::for_job(const std::string& name) {
  if (const std::optional<fs::path> folder = folder_of_job(name)) return PrivateScheduler(*folder);
  return std::nullopt;
}

PrivateScheduler PrivateScheduler::of_this_machine() {
  const fs::path folder = default_state_folder("runs") / ("queue-" + host_name());
  try {
    return PrivateScheduler(folder);
  } catch (const Error&) {
    return PrivateScheduler(folder);  // another process may have been quicker to start it
  }
}

std::string PrivateScheduler::full_id(std::int64_t id) const {
  return std::to_string(id) + suffix_;
}

std::optional<std::int64_t> PrivateScheduler::id_in(std::string_view text) const {
  if (!text.ends_with(suffix_)) return std::nullopt;
  return parse_number<std::int64_t>(text.substr(0, text.size() - suffix_.size()));
}

bool PrivateScheduler::has_latest(const std::string& name) const {
  const std::optional<fs::path> folder = folder_of_job(name);
  return folder && id_suffix(*folder) == suffix_;
}

void PrivateScheduler::note_jobs(const std::vector<std::string>& names) const {
  replace_file(folder_ / names_file, dump_json({{"version", 1}, {"jobs", names}}));
}

wire::Endpoint PrivateScheduler::socket() const {
  return wire::Endpoint::unix_socket(folder_ / wire::control_socket_name);
}

}  // namespace blomers::dispatch
