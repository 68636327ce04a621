#include "dispatch/engines/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/file.hpp"
#include "core/process/system.hpp"
#include "core/stable_hash.hpp"

namespace blomers::dispatch {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view spool_key = "spool";
constexpr std::string_view node_prefix = "node/";

template <class Visit>
void for_each_creation(const fs::path& root, const Visit& visit) {
  std::ifstream file(root / "created");
  for (std::string line; std::getline(file, line);) {
    std::string key;
    std::string token;
    double time = 0;
    if (std::istringstream(line) >> key >> token >> time) visit(key, token, from_unix_seconds(time));
  }
}

}  // namespace

orders::Status waiting_for_room(const SpoolFull& full) {
  return {.message = std::string("it waits to start, since ") + full.what()};
}

Spool::Spool(const fs::path& root)
    : root_(fs::absolute(root.empty() ? default_state_folder("tasks") : root)) {
  try {
    id();
  } catch (const Error& failure) {
    throw Error(std::string(failure.what()) + "; name another with --spool");
  }
}

std::string Spool::id() const {
  const fs::path link = root_ / "id";
  std::error_code failure;
  if (const fs::path found = fs::read_symlink(link, failure); !failure) return id_ = found;
  if (fs::create_directories(root_, failure)) fs::permissions(root_, fs::perms::owner_all, failure);
  errno = failure.value();
  if (failure) fail_write(root_);
  const bool was_deleted = !id_.empty();
  if (was_deleted && !(note(spool_key, id_) && note(spool_key, random_token(4))))
    fail_write(root_ / "created");
  // A link is made whole or not at all, and by only one of two processes that start together.
  if (::symlink((was_deleted ? id_ : random_token(8)).c_str(), link.c_str()) != 0 && errno != EEXIST)
    fail_write(link);
  return id_ = fs::read_symlink(link);
}

void Spool::prepare(const std::string& job_folder) const {
  const std::string journal = journal_path(job_folder);
  if (::access(journal.c_str(), F_OK) == 0) return;
  id();
  const fs::path folder = root_ / job_folder;
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) fail_write(folder);
  if (!FileDescriptor(::open(journal.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) {
    if (errno == EEXIST) return;
    fail_write(journal);
  }
  if (note(job_folder, random_token(4))) return;
  const int cause = errno;
  ::unlink(journal.c_str());  // so that it is noted at the next try
  errno = cause;
  fail_write(root_ / "created");
}

void Spool::require_room() const {
  const std::string path = root_ / ("room-" + random_token(4));
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // A network file system may not find out before the data is flushed.
  const bool written = file && write_all(file.get(), "room\n") && ::close(::dup(file.get())) == 0;
  const int cause = errno;
  ::unlink(path.c_str());
  errno = cause;
  if (!written) fail_write(path);
}

bool Spool::ask_to_stop(const std::string& stem) const {
  try {
    prepare(fs::path(stem).parent_path());
  } catch (const Error&) {
    return false;
  }
  return static_cast<bool>(
      FileDescriptor(::open((root_ / (stem + ".stop")).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)));
}

bool Spool::is_asked_to_stop(const std::string& stem) const {
  return ::access((root_.native() + '/' + stem + ".stop").c_str(), F_OK) == 0;
}

bool Spool::lost_records_since(const std::string& job_folder, Timestamp time) const {
  constexpr Seconds margin{2};  // the shell script notes whole seconds
  return std::max(last_creation(job_folder).replaced, last_creation(spool_key).replaced) > time - margin;
}

std::optional<Timestamp> Spool::note_node(const std::string& node, const std::string& spool_id) const {
  const std::string key = std::string(node_prefix) + node;
  const Creation last = last_creation(key);
  if (last.token == spool_id) return last.replaced;
  note(key, spool_id);
  return last.token.empty() ? std::nullopt : std::optional(system_clock().utc());
}

std::set<std::string> Spool::nodes() const {
  std::set<std::string> names;
  for_each_creation(root_, [&](const std::string& key, const std::string& /*token*/, Timestamp /*time*/) {
    if (key.starts_with(node_prefix)) names.insert(key.substr(node_prefix.size()));
  });
  return names;
}

void Spool::prune(Seconds age) const {
  std::error_code ignored;
  const auto old = [&](const fs::directory_entry& entry) {
    return fs::file_time_type::clock::now() - entry.last_write_time(ignored) > age && !ignored;
  };
  for (const fs::directory_entry& job : fs::directory_iterator(root_, ignored)) {
    const std::string name = job.path().filename();
    if (name.starts_with(spare_prefix) && old(job)) fs::remove(job, ignored);
    if (!orders::is_job_folder(name) || !old(job)) continue;
    const fs::directory_iterator files(job, ignored);
    if (std::all_of(begin(files), end(files), old)) fs::remove_all(job, ignored);
  }
}

void Spool::fail_write(const std::string& path) const {
  if (errno == ENOSPC || errno == EDQUOT) throw SpoolFull("the spool " + root_.string() + " is full");
  throw_errno("cannot write " + path);
}

/// False, with errno set, if it cannot.
bool Spool::note(std::string_view key, std::string_view token) const {
  const FileDescriptor file(
      ::open((root_ / "created").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  // The first line end closes a line that a full disk cut short.
  return file && write_all(file.get(),
                           fmt::format("\n{} {} {:.3f}\n", key, token, unix_seconds(system_clock().utc())));
}

Spool::Creation Spool::last_creation(std::string_view key) const {
  Creation last;
  for_each_creation(root_, [&](const std::string& its_key, const std::string& token, Timestamp time) {
    if (its_key != key || token == last.token) return;
    last = {token, last.token.empty() ? std::nullopt : std::optional(time)};
  });
  return last;
}

fs::path working_folder(const orders::Order& order) {
  return fs::absolute(fs::path(order.directory.empty() ? "." : order.directory) / order.execution.directory);
}

std::string missing_folder_message(const orders::Order& order, const std::string& folder) {
  return fmt::format(
      "{} has no folder {}; share that folder with the node, or name files for SSH to copy with --reads or "
      "<reads>",
      order.nodes.front(), folder.ends_with('/') ? folder.substr(0, folder.size() - 1) : folder);
}

std::string fingerprint(const orders::Order& order) {
  return fmt::format("{:08x}", stable_hash(order.task) >> 32);
}

}  // namespace blomers::dispatch
