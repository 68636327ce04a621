#include "dispatch/engines/spool.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/system.hpp"

namespace blomers::dispatch {

namespace fs = std::filesystem;

Spool::Spool(const fs::path& root)
    : root_(fs::absolute(root.empty() ? default_state_folder("tasks") : root)) {
  std::error_code failure;
  if (fs::create_directories(root_, failure)) fs::permissions(root_, fs::perms::owner_all, failure);
  if (failure)
    throw Error("cannot make " + root_.string() + ": " + failure.message() + "; name another with --spool");
  id();
}

std::string Spool::id() const {
  // A link is made whole or not at all, and by only one of two dispatchers that start together.
  const fs::path link = root_ / "id";
  if (::symlink(random_token(8).c_str(), link.c_str()) != 0 && errno != EEXIST)
    throw_errno("cannot write " + link.string());
  return fs::read_symlink(link);
}

std::string Spool::prepare(const orders::Order& order) const {
  const fs::path folder = root_ / order.folder;
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("cannot make " + folder.string());
  return root_ / order.stem();
}

void Spool::ask_to_stop(const orders::Order& order) const {
  const std::string path = prepare(order) + ".stop";
  if (!FileDescriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)))
    throw_errno("cannot write " + path);
}

void Spool::prune(Seconds age) const {
  std::error_code ignored;
  const auto old = [&](const fs::directory_entry& entry) {
    return fs::file_time_type::clock::now() - entry.last_write_time(ignored) > age && !ignored;
  };
  for (const fs::directory_entry& job : fs::directory_iterator(root_, ignored)) {
    if (!orders::is_job_folder(job.path().filename().string()) || !old(job)) continue;
    const fs::directory_iterator files(job, ignored);
    if (std::all_of(begin(files), end(files), old)) fs::remove_all(job, ignored);
  }
}

fs::path working_folder(const orders::Order& order) {
  return fs::absolute(fs::path(order.directory.empty() ? "." : order.directory) / order.execution.directory);
}

}  // namespace blomers::dispatch
