#include "subagents/processes/scan.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents::kernel {
namespace {

/// Below this, a process's shared pages are not worth another file.
constexpr Bytes large_process = mebibytes(16);
/// After this many refusals, and no success, the I/O of other users' processes is taken as hidden.
constexpr int most_io_refusals = 8;

class ProcScanner {
 public:
  explicit ProcScanner(const std::filesystem::path& proc)
      : proc_(open_to_read(proc.c_str())), live_(is_live(proc_)) {}

  /// Nothing if it has gone.
  std::optional<ScannedProcess> read(int pid) {
    const std::string folder = std::to_string(pid);
    const std::optional<uid_t> user = owner_of(folder);
    const std::optional<ProcessStat> stat = parse_process_stat(text_of(folder, "/stat"));
    if (!user || !stat) return std::nullopt;
    // The kernel numbers its threads, as in "kworker/3:1-events".
    const std::string_view name =
        stat->kernel_thread ? stat->name.substr(0, stat->name.find('/')) : stat->name;
    ScannedProcess process{.pid = pid,
                           .parent = stat->parent,
                           .group = stat->group,
                           .session = stat->session,
                           .user = *user,
                           .name = std::string(name),
                           .ended = stat->ended,
                           .blocked = stat->blocked,
                           .start_tick = stat->start_tick,
                           .ticks = stat->ticks,
                           .reaped_ticks = stat->reaped_ticks,
                           .resident = size_of_pages(stat->resident_pages)};
    process.io = io_of(folder, *user);
    if (process.resident >= large_process) {
      std::string_view pages = text_of(folder, "/statm");
      skip_fields(pages, 2);
      process.shared = std::min(size_of_pages(take_number(pages)), process.resident);
    }
    return process;
  }

 private:
  /// Valid until the next call; empty if it cannot be read. All that we need is near a file's start.
  std::string_view text_of(const std::string& folder, const char* name) {
    const FileDescriptor file(
        ::openat(proc_.get(), (folder + name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    const ssize_t length = file ? ::read(file.get(), buffer_.data(), buffer_.size()) : 0;
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
  }

  /// The effective user. It owns the folder, except in a copy of /proc.
  std::optional<uid_t> owner_of(const std::string& folder) {
    for (std::string_view text = live_ ? "" : text_of(folder, "/status"); !text.empty();) {
      std::string_view line = take_line(text);
      if (take_field(line) != "Uid:") continue;
      skip_fields(line, 1);
      return take_number<uid_t>(line);
    }
    struct stat status {};
    if (::fstatat(proc_.get(), folder.c_str(), &status, 0) != 0) return std::nullopt;
    return status.st_uid;
  }

  std::optional<IoBytes> io_of(const std::string& folder, uid_t user) {
    const bool foreign = live_ && user != own_user_ && !sees_foreign_io_;
    if (foreign && io_refusals_ >= most_io_refusals) return std::nullopt;
    const std::optional<IoBytes> io = parse_process_io(text_of(folder, "/io"));
    if (foreign && io) sees_foreign_io_ = true;
    if (foreign && !io) ++io_refusals_;
    return io;
  }

  /// At most 64 TiB, so that the sizes of thousands of processes can be added.
  Bytes size_of_pages(std::optional<std::uint64_t> pages) const {
    return std::min(size_of(pages, page_size_).value_or(Bytes{}), Bytes{std::int64_t{1} << 46});
  }

  FileDescriptor proc_;
  bool live_;
  uid_t own_user_ = ::geteuid();
  std::uint64_t page_size_ = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  bool sees_foreign_io_ = false;
  int io_refusals_ = 0;
  std::array<char, 1024> buffer_{};
};

}  // namespace

std::vector<ScannedProcess> scan_processes(const std::filesystem::path& proc) {
  const std::vector<int> ids = process_ids(proc);
  ProcScanner scanner(proc);
  std::vector<ScannedProcess> processes;
  processes.reserve(ids.size());
  for (const int id : ids) {
    if (auto process = scanner.read(id)) processes.push_back(*std::move(process));
  }
  return processes;
}

}  // namespace blomers::subagents::kernel
