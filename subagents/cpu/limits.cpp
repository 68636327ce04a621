#include "subagents/cpu/limits.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "subagents/cpu/parsers.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/rates.hpp"

namespace blomers::subagents::kernel {
namespace {

/// What `nproc` counts. The kernel keeps it within the cpuset.
std::vector<bool> affinity() {
  std::array<cpu_set_t, 8> sets{};  // 8,192 processors, the most that Linux is built for
  if (::sched_getaffinity(::getpid(), sizeof sets, sets.data()) != 0) return {};
  std::vector<bool> allowed;
  for (int left = CPU_COUNT_S(sizeof sets, sets.data()); left > 0; left -= allowed.back() ? 1 : 0) {
    allowed.push_back(CPU_ISSET_S(allowed.size(), sizeof sets, sets.data()));
  }
  return allowed;
}

std::vector<bool> cpuset(const OwnCgroup::Ancestry& ancestry) {
  for (const std::filesystem::path& folder : ancestry.folders) {
    for (const char* name : {"cpuset.cpus.effective", "cpuset.effective_cpus", "cpuset.cpus"}) {
      std::vector<bool> listed = parse_processor_list(read_once(folder / name));
      if (!listed.empty()) return listed;
    }
  }
  return {};
}

}  // namespace

CpuLimits::CpuLimits(const std::filesystem::path& root) : root_(root), cgroup_(root) {}

void CpuLimits::find_files() {
  const OwnCgroup::Ancestry limits = cgroup_.ancestry("cpu");
  const OwnCgroup::Ancestry accounts = cgroup_.ancestry("cpuacct");
  unified_ = limits.unified;
  levels_.resize(limits.folders.size());
  for (std::size_t at = 0; at < levels_.size(); ++at) {
    Level& level = levels_[at];
    level.quota_file = KernelFile(limits.folders[at] / (unified_ ? "cpu.max" : "cpu.cfs_quota_us"));
    if (!unified_) level.period_file = KernelFile(limits.folders[at] / "cpu.cfs_period_us");
    // Version 1 may keep accounts in a tree of another shape, which then says nothing of this cgroup.
    const bool same_shape = accounts.folders.size() == limits.folders.size();
    level.time = same_shape ? CgroupCpuTime(accounts.folders[at], accounts.unified) : CgroupCpuTime();
    if (level.quota_file.live()) level.counter.reset();
  }
}

std::vector<bool> CpuLimits::processors_that_are(const char* state) const {
  return parse_processor_list(read_once(root_ / "sys/devices/system/cpu" / state));
}

void CpuLimits::choose_processors(std::span<const ProcessorTicks> listed) {
  allowed_ = root_ == "/" ? affinity() : cpuset(cgroup_.ancestry("cpuset"));
  if (allowed_.empty()) allowed_ = processors_that_are("online");
  auto count =
      std::ranges::count_if(listed, [this](const ProcessorTicks& one) { return allows(one.number); });
  if (std::ranges::count(allowed_, true) > count) {
    const std::vector<bool> offline = processors_that_are("offline");
    for (std::size_t at = 0; at < std::min(offline.size(), allowed_.size()); ++at) {
      if (offline[at]) allowed_[at] = false;
    }
  }
  // LXC numbers a container's processors from 0 in /proc/stat, while its cpuset keeps the host's numbers.
  // So if we may run on one that is not listed, only the sizes of the two sets can be compared.
  const auto allowed = std::ranges::count(allowed_, true);
  const bool numbered_from_zero = listed.empty() || listed.back().number == std::ssize(listed) - 1;
  if (allowed > count && (numbered_from_zero || count == 0)) {
    allowed_.clear();
    count = listed.empty() ? allowed : std::min(allowed, std::ssize(listed));
  }
  count_ = count > 0 ? std::optional(static_cast<int>(count)) : std::nullopt;
}

void CpuLimits::refresh(std::span<const ProcessorTicks> listed) {
  if (cgroup_.moved()) find_files();
  choose_processors(listed);
  for (Level& level : levels_) {
    std::string_view text = level.quota_file.read();
    const std::uint64_t quota = take_number(text).value_or(0);  // "max" and -1 mean none
    const std::uint64_t period =
        quota == 0 ? 0 : first_number(unified_ ? text : level.period_file.read()).value_or(0);
    level.cores =
        period == 0 ? std::nullopt : std::optional(static_cast<double>(quota) / static_cast<double>(period));
  }
}

bool CpuLimits::allows(int processor) const {
  return allowed_.empty() || (std::cmp_less(processor, allowed_.size()) && allowed_[processor]);
}

std::optional<double> CpuLimits::quota_cores() const {
  std::optional<double> lowest;
  for (const Level& level : levels_) {
    if (level.cores) lowest = std::min(*level.cores, lowest.value_or(*level.cores));
  }
  return lowest;
}

std::optional<double> CpuLimits::unused_cores(Instant now) {
  std::optional<double> fewest;
  for (Level& level : levels_) {
    const auto used = level.cores ? cores_used(level.counter, level.time.microseconds(), now) : std::nullopt;
    if (used) fewest = std::clamp(*level.cores - *used, 0.0, fewest.value_or(*level.cores));
  }
  return fewest;
}

std::optional<double> usable_cores(const std::filesystem::path& root) {
  CpuTimes times;
  parse_stat(read_once(root / "proc/stat"), times);
  CpuLimits limits(root);
  limits.refresh(times.processors);
  const std::optional<double> count = limits.count();
  const std::optional<double> quota = limits.quota_cores();
  return quota ? std::min(count, quota) : count;
}

}  // namespace blomers::subagents::kernel
