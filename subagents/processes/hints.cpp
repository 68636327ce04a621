#include "subagents/processes/hints.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/encoding.hpp"
#include "core/error.hpp"

namespace blomers::subagents {
namespace {

constexpr Seconds smoothing_time{5};
constexpr double busy_disk_share = 0.3;
constexpr double memory_change_share = 0.03;
constexpr std::size_t longest_job_name = 80;

}  // namespace

ProcessHints::ProcessHints() : changes_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!changes_) throw_errno("cannot start a subagent");
}

double ProcessHints::Level::add(double value, Instant now) {
  if (!mean) mean = signalled = value;
  *mean += (value - *mean) * std::clamp((now - std::exchange(updated, now)) / smoothing_time, 0.0, 1.0);
  return *mean;
}

void ProcessHints::note(const reports::Reading& reading, Instant now) {
  const std::lock_guard lock(mutex_);
  if (const auto* cpu = std::get_if<reports::Cpu>(&reading.values)) {
    if (!cpu->used || !cpu->count) return;
    const double cores = cores_.add(*cpu->used * cpu->limit_cores.value_or(*cpu->count), now);
    signal_if_changed(cores_, std::max(busy_cores, cores / 5));
  } else if (const auto* memory = std::get_if<reports::Memory>(&reading.values)) {
    memory_.add(used_share(*memory).value_or(0), now);
    signal_if_changed(memory_, memory_change_share);
  } else if (const auto* storage = std::get_if<reports::Storage>(&reading.values)) {
    double busiest = 0;
    for (const reports::Disk& disk : storage->disks) busiest = std::max(busiest, disk.busy.value_or(0));
    disk_.add(busiest, now);
    signal_if_changed(disk_, busy_disk_share);
  }
}

void ProcessHints::signal_if_changed(Level& level, double least_change) {
  const double mean = level.mean.value_or(0);
  if (std::abs(mean - level.signalled) < least_change) return;
  level.signalled = mean;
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
  if (!cores_.mean) return std::nullopt;
  return cores_.mean >= busy_cores || disk_.mean >= busy_disk_share;
}

TaskJobs ProcessHints::tasks() const {
  const std::lock_guard lock(mutex_);
  return tasks_;
}

}  // namespace blomers::subagents
