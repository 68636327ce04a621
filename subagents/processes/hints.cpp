#include "subagents/processes/hints.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <cmath>

#include "core/encoding.hpp"
#include "core/error.hpp"

namespace blomers::subagents {
namespace {

constexpr double busy_disk_share = 0.3;
constexpr double memory_change_share = 0.03;
constexpr std::size_t longest_job_name = 80;

}  // namespace

ProcessHints::ProcessHints() : changes_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!changes_) throw_errno("cannot start a subagent");
}

void ProcessHints::note(const reports::Reading& reading) {
  const std::lock_guard lock(mutex_);
  if (const auto* cpu = std::get_if<reports::Cpu>(&reading.values)) {
    if (!cpu->used || !cpu->count) return;
    const double cores = *cpu->used * cpu->limit_cores.value_or(*cpu->count);
    follow(cores_, cores, std::max(busy_cores, cores / 5));
  } else if (const auto* memory = std::get_if<reports::Memory>(&reading.values)) {
    if (const reports::Share used = used_share(*memory)) follow(memory_, *used, memory_change_share);
  } else if (const auto* storage = std::get_if<reports::Storage>(&reading.values)) {
    double busiest = 0;
    for (const reports::Disk& disk : storage->disks) busiest = std::max(busiest, disk.busy.value_or(0));
    follow(disk_, busiest, busy_disk_share);
  }
}

void ProcessHints::follow(Level& level, double now, double least_change) {
  if (!level.now) level.signalled = now;
  level.now = now;
  if (std::abs(now - level.signalled) < least_change) return;
  level.signalled = now;
  eventfd_write(changes_.get(), 1);
}

void ProcessHints::name_task(int pid, const std::string& job) {
  const std::lock_guard lock(mutex_);
  if (job.empty()) {
    tasks_.erase(pid);
    return;
  }
  // The processors of a quiet machine are sampled seldom, so their change would come late.
  if (tasks_.empty()) eventfd_write(changes_.get(), 1);
  tasks_[pid] = utf8_prefix(job, longest_job_name);
}

void ProcessHints::take_change() const {
  eventfd_t count = 0;
  eventfd_read(changes_.get(), &count);
}

std::optional<bool> ProcessHints::is_busy() const {
  const std::lock_guard lock(mutex_);
  if (!cores_.now) return std::nullopt;
  return cores_.now >= busy_cores || disk_.now >= busy_disk_share;
}

TaskJobs ProcessHints::tasks() const {
  const std::lock_guard lock(mutex_);
  return tasks_;
}

}  // namespace blomers::subagents
