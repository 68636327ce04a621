#include "dispatch/supervisor/records/attempt_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

struct Claim {
  pid_t supervisor = 0;
  std::string boot;
  std::string fingerprint;  ///< release 0.1.0 wrote none
};

std::optional<Claim> read_claim(const std::string& stem) {
  std::ifstream file(stem + ".claim");
  if (!file) return std::nullopt;
  Claim claim;
  file >> claim.supervisor >> claim.boot >> claim.fingerprint;
  return claim;
}

std::optional<orders::Status> read_status(std::istream& file) {
  std::string line;
  return std::getline(file, line) && !file.eof() ? orders::parse_status_line(line) : std::nullopt;
}

std::optional<orders::Status> read_status(const std::string& path) {
  std::ifstream file(path);
  return read_status(file);
}

/// For an attempt with no end, whose supervisor has gone. Its processes carry no tag to adopt them by.
Record abandoned(const std::string& boot) {
  if (!boot.empty() && boot != boot_id()) return {lost_in_restart()};
  return {{.outcome = orders::Outcome::unknown, .message = "its supervisor was killed"}};
}

}  // namespace

AttemptFiles::AttemptFiles(const Spool& spool, const orders::Order& order)
    : spool_(spool), stem_(spool.stem_path(order)), fingerprint_(fingerprint(order)) {}

std::optional<Record> AttemptFiles::find() const {
  discard_if_stale();
  const std::optional<Record> claimed = find_claimed();
  return claimed ? claimed : find_released();
}

std::optional<orders::Status> AttemptFiles::read() const {
  const std::optional<orders::Status> end = read_status(stem_ + ".end");
  return end ? end : read_status(stem_ + ".status");
}

bool AttemptFiles::is_claimed() const {
  return read_claim(stem_).has_value();
}

void AttemptFiles::refresh() const {
  // NFS remembers that a file is missing until its folder is opened (close-to-open consistency).
  const FileDescriptor folder(::open(stem_.substr(0, stem_.rfind('/')).c_str(), O_RDONLY | O_CLOEXEC));
}

void AttemptFiles::discard_if_stale() const {
  const std::optional<Claim> claim = read_claim(stem_);
  if (!claim || claim->fingerprint.empty() || claim->fingerprint == fingerprint_) return;
  for (const char* ending : {".end", ".status", ".stop", ".out", ".err", ".claim"})
    ::unlink((stem_ + ending).c_str());
}

bool AttemptFiles::claim() const {
  const std::string path = stem_ + ".claim";
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file && errno == EEXIST) return false;
  if (file && write_all(file.get(), fmt::format("{} {} {}\n", ::getpid(), boot_id(), fingerprint_)))
    return true;
  const int cause = errno;
  if (file) ::unlink(path.c_str());
  errno = cause;
  spool_.fail_write(path);
}

bool AttemptFiles::write(const orders::Status& status) const {
  const std::string path = stem_ + (status.ended() ? ".end" : ".status");
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), orders::status_line(status) + '\n')) return false;
  if (status.ended()) ::unlink((stem_ + ".status").c_str());
  return true;
}

std::optional<Record> AttemptFiles::find_claimed() const {
  const std::optional<Claim> claim = read_claim(stem_);
  if (!claim) return std::nullopt;
  // In this order, since a supervisor writes the end before it leaves.
  const bool supervised =
      claim->supervisor > 0 && claim->boot == boot_id() && ::kill(claim->supervisor, 0) == 0;
  if (const auto end = read_status(stem_ + ".end")) return Record{*end};
  return supervised ? Record{read_status(stem_ + ".status").value_or(orders::Status{})}
                    : abandoned(claim->boot);
}

std::optional<Record> AttemptFiles::find_released() const {
  const std::string path = stem_ + ".record";
  const FileDescriptor lock(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!lock) return std::nullopt;
  const bool supervised = ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
  std::ifstream file(path);
  std::string boot;
  std::getline(file, boot);
  const orders::Status status = read_status(file).value_or(orders::Status{});
  if (supervised || status.ended()) return Record{status};
  return boot.empty() ? std::nullopt : std::optional(abandoned(boot));
}

}  // namespace blomers::dispatch
