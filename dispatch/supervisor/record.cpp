#include "dispatch/supervisor/record.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

const std::string& boot_line() {
  static const std::string line = read_file("/proc/sys/kernel/random/boot_id", kibibytes(1));
  return line;
}

}  // namespace

Record::Record(const std::string& stem)
    : file_(::open((stem + ".record").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (!file_) throw_errno("cannot write " + stem + ".record");
}

bool Record::try_lock() {
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_errno("cannot lock the attempt's record");
  return false;
}

bool Record::blank() const {
  return ::lseek(file_.get(), 0, SEEK_END) == 0;
}

bool Record::write(const orders::Status& status) {
  const std::string lines = boot_line() + orders::status_line(status) + '\n';
  return ::pwrite(file_.get(), lines.data(), lines.size(), 0) == std::ssize(lines);
}

std::string Record::text() const {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, ::pread(file_.get(), text.data(), text.size(), 0)));
  return text;
}

std::optional<orders::Status> Record::read() const {
  const std::string content = text();
  const std::vector<std::string_view> lines = split(content, "\n");
  return lines.size() > 1 ? orders::parse_status_line(lines[1]) : std::nullopt;
}

orders::Status Record::final_status() const {
  orders::Status status = read().value_or(orders::Status{});
  if (status.ended()) return status;
  const bool same_boot = text().starts_with(boot_line());
  status.outcome = same_boot ? orders::Outcome::unknown : orders::Outcome::lost;
  status.message = same_boot ? "its supervisor was killed" : "the machine restarted";
  return status;
}

}  // namespace blomers::dispatch
