#include "subagents/watch/cgroup_watch.hpp"

#include <algorithm>

#include "subagents/kernel/process_parsers.hpp"
#include "subagents/kernel/rates.hpp"

namespace blomers::subagents::kernel {
namespace {

int count_processes(const std::filesystem::path& folder) {
  auto count = static_cast<int>(std::ranges::count(read_once(folder / "cgroup.procs"), '\n'));
  std::error_code failure;  // cgroups can go while they are walked
  for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    if (!entry->is_symlink(failure) && entry->is_directory(failure)) count += count_processes(entry->path());
  }
  return count;
}

}  // namespace

CgroupWatch::CgroupWatch(const std::filesystem::path& root, std::string_view path) {
  const std::string absolute = (std::filesystem::path("/") / path).string();
  for (const std::string_view controller : {"cpuacct", "memory", "blkio"}) {
    const Hierarchy hierarchy = find_hierarchy(root, controller);
    const std::optional<std::filesystem::path> folder = hierarchy.folder_of(absolute);
    if (!folder) continue;
    folders_.push_back(*folder);
    if (controller == "cpuacct") time_ = CgroupCpuTime(*folder, hierarchy.unified);
    if (controller == "memory") memory_ = CgroupMemory(*folder, hierarchy.unified);
    if (controller == "blkio") {
      io_path_ = *folder / (hierarchy.unified ? "io.stat" : "blkio.throttle.io_service_bytes_recursive");
      io_ = KernelFile(io_path_);
    }
  }
}

reports::Watched CgroupWatch::measure(Instant now) {
  std::error_code ignored;
  const auto folder =
      std::ranges::find_if(folders_, [&](const auto& one) { return is_directory(one, ignored); });
  if (folder == folders_.end()) {
    for (Counter* counter : {&microseconds_, &read_, &written_}) counter->reset();
    return {.status = reports::Status::absent};
  }

  reports::Watched usage{.processes = count_processes(*folder),
                         .cores = cores_used(microseconds_, time_.microseconds(), now)};
  if (const std::optional<CgroupMemory::Use> use = memory_.read()) usage.memory = use->needed;
  // The file is empty until the cgroup's first I/O.
  if (const std::string_view text = io_.read(); !text.empty() || exists(io_path_, ignored)) {
    const IoBytes io = parse_cgroup_io(text);
    usage.read_rate = throughput(read_.rate(io.read, now, Counter::Width::bits64));
    usage.write_rate = throughput(written_.rate(io.written, now, Counter::Width::bits64));
  }
  return usage;
}

}  // namespace blomers::subagents::kernel
