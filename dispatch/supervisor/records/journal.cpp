#include "dispatch/supervisor/records/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/process/system.hpp"
#include "core/stable_hash.hpp"
#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

constexpr std::size_t longest_line = 4096;

class ExclusiveLock {
 public:
  explicit ExclusiveLock(const FileDescriptor& file) : file_(file) {
    while (::flock(file.get(), LOCK_EX) != 0) {
      if (errno != EINTR) throw_errno("cannot lock the job's records");
    }
  }
  ExclusiveLock(const ExclusiveLock&) = delete;
  ExclusiveLock& operator=(const ExclusiveLock&) = delete;
  ~ExclusiveLock() { ::flock(file_.get(), LOCK_UN); }

 private:
  const FileDescriptor& file_;
};

std::string read_at(const FileDescriptor& file, off_t offset, std::size_t most) {
  std::string text(most, '\0');
  const ssize_t count = ::pread(file.get(), text.data(), text.size(), offset);
  if (count < 0) throw_errno("cannot read the job's records");
  text.resize(count);
  return text;
}

off_t size_of(const FileDescriptor& file) {
  return ::lseek(file.get(), 0, SEEK_END);
}

struct flock byte_at(std::int64_t offset) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

std::string name_of(const orders::Order& order) {
  return std::to_string(order.attempt) + order.step;
}

std::string short_boot_id() {
  return boot_id().substr(0, 8);
}

}  // namespace

std::string format_journal_line(const JournalLine& line) {
  return fmt::format("{} {} {} {} {}", line.name, line.fingerprint, line.supervisor, line.boot,
                     orders::status_line(line.status))
      .substr(0, longest_line - 1);
}

std::optional<JournalLine> parse_journal_line(std::string_view text) {
  std::array<std::string, 4> words;
  for (std::string& word : words) {
    word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  const auto supervisor = parse_number<std::int64_t>(words[2]);
  const auto status = orders::parse_status_line(text);
  if (!supervisor || !status) return std::nullopt;
  return JournalLine{words[0], words[1], *supervisor, words[3], *status};
}

Journal::Journal(const Spool& spool)
    : spool_(spool), number_(static_cast<std::int64_t>(stable_hash(random_token()) >> 34)) {}

std::optional<Record> Journal::find(const orders::Order& order) {
  if (const auto end = unwritten_.find(order.stem()); end != unwritten_.end())
    return Record{end->second.status};
  return find_in(open(order.folder), order);
}

bool Journal::claim(const orders::Order& order, const orders::Status& status) {
  File& file = open(order.folder);
  hold_liveness_lock();
  const ExclusiveLock lock(file.descriptor);
  if (const auto record = find_in(file, order); record && !record->orphaned) return false;
  append(order.folder, file, line_for(order, status));
  if (!status.ended()) unfinished_.insert(order.stem());
  // After a restart, the lack of a record must still show that a pre or post script has not run.
  if (!order.step.empty()) ::fdatasync(file.descriptor.get());
  return true;
}

void Journal::finish(const orders::Order& order, const orders::Status& status) {
  unfinished_.erase(order.stem());
  const bool disk_was_full = !unwritten_.empty();
  unwritten_[order.stem()] = line_for(order, status);
  if (!disk_was_full) flush();
}

bool Journal::flush() {
  for (; !unwritten_.empty(); unwritten_.erase(unwritten_.begin())) {
    const auto& [stem, line] = *unwritten_.begin();
    const std::string job_folder = stem.substr(0, stem.find('/'));
    // A deleted journal is made again only for new work.
    if (::access(spool_.journal_path(job_folder).c_str(), F_OK) != 0) continue;
    try {
      File& file = open(job_folder);
      const ExclusiveLock lock(file.descriptor);
      append(job_folder, file, line);
    } catch (const SpoolFull&) {
      return false;
    } catch (const Error&) {
      continue;  // waiting would not help, and the record then reads as unknown
    }
  }
  return true;
}

Journal::File& Journal::open(const std::string& job_folder) {
  const std::string path = spool_.journal_path(job_folder);
  struct stat on_disk {};
  const auto cached = files_.find(job_folder);
  if (cached != files_.end() && ::stat(path.c_str(), &on_disk) == 0 &&
      on_disk.st_ino == cached->second.inode && on_disk.st_size >= cached->second.indexed)
    return cached->second;
  constexpr std::size_t most_open = 64;
  if (files_.size() >= most_open)
    files_.erase(std::ranges::min_element(files_, {}, [](const auto& entry) {
      return entry.second.indexed;  // the quickest to read again
    }));
  spool_.prepare(job_folder);
  FileDescriptor descriptor(::open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
  if (!descriptor || ::fstat(descriptor.get(), &on_disk) != 0) spool_.fail_write(path);
  return files_[job_folder] = {std::move(descriptor), on_disk.st_ino};
}

void Journal::read_new_lines(File& file) {
  constexpr off_t block_size = 1 << 16;
  for (const off_t size = size_of(file.descriptor); file.indexed < size;) {
    const std::string block =
        read_at(file.descriptor, file.indexed, std::min(block_size, size - file.indexed));
    std::size_t from = 0;
    for (std::size_t end = 0; (end = block.find('\n', from)) != std::string::npos; from = end + 1) {
      const std::string name = block.substr(from, std::min(end, block.find(' ', from)) - from);
      file.last_lines[name] = file.indexed + static_cast<off_t>(from);
    }
    if (from == 0 && std::ssize(block) < block_size) return;  // the last line is not whole
    file.indexed += from == 0 ? block_size : static_cast<off_t>(from);
  }
}

std::optional<Record> Journal::find_in(File& file, const orders::Order& order) {
  const auto read_last_line = [&]() -> std::optional<JournalLine> {
    read_new_lines(file);
    const auto offset = file.last_lines.find(name_of(order));
    if (offset == file.last_lines.end()) return std::nullopt;
    const std::string text = read_at(file.descriptor, offset->second, longest_line);
    return parse_journal_line(std::string_view(text).substr(0, text.find('\n')))
        .value_or(
            JournalLine{.fingerprint = fingerprint(order),
                        .status = {.outcome = orders::Outcome::unknown, .message = "its record is damaged"}});
  };
  std::optional<JournalLine> line = read_last_line();
  if (!line || line->fingerprint != fingerprint(order)) return std::nullopt;
  if (line->status.ended()) return Record{line->status};
  if (line->boot != short_boot_id()) return Record{lost_in_restart()};
  if (line->supervisor == number_ ? unfinished_.contains(order.stem()) : is_alive(line->supervisor))
    return Record{line->status};
  // It may have written the end just before it left.
  const JournalLine last = read_last_line().value_or(*line);
  return Record{last.status, !last.status.ended() && last.supervisor == line->supervisor};
}

/// The caller holds the lock.
void Journal::append(const std::string& job_folder, File& file, const JournalLine& line) {
  read_new_lines(file);
  // A full disk or a crash may have left a part of a line.
  if (size_of(file.descriptor) > file.indexed) std::ignore = ::ftruncate(file.descriptor.get(), file.indexed);
  const std::string text = format_journal_line(line) + '\n';
  if (!write_all(file.descriptor.get(), text)) spool_.fail_write(spool_.journal_path(job_folder));
  file.last_lines[line.name] = std::exchange(file.indexed, file.indexed + std::ssize(text));
}

JournalLine Journal::line_for(const orders::Order& order, const orders::Status& status) const {
  return {name_of(order), fingerprint(order), number_, short_boot_id(), status};
}

/// The kernel lets it go however we end, and other supervisors see it from any namespace.
void Journal::hold_liveness_lock() {
  struct stat held {};
  if (::fstat(liveness_.get(), &held) == 0 && held.st_nlink > 0) return;
  const std::string path = spool_.root() / "supervisors";
  FileDescriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  struct flock byte = byte_at(number_);
  if (!file || ::fcntl(file.get(), F_OFD_SETLK, &byte) != 0) spool_.fail_write(path);
  liveness_ = std::move(file);
}

bool Journal::is_alive(std::int64_t supervisor) {
  hold_liveness_lock();
  struct flock byte = byte_at(supervisor);
  return ::fcntl(liveness_.get(), F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

}  // namespace blomers::dispatch
