#include "scheduler/queue/state/jobs/queue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace blomers::queue {
namespace {

Seconds decayed(Seconds core_time, Seconds age) {
  constexpr Seconds half_life{86400};
  return core_time * std::exp2(-std::max(0.0, age / half_life));
}

}  // namespace

void Queue::add(QueuedJob job) {
  const JobId id = job.id();
  task_count_ += job.task_count();
  ids_[{job.job().user, job.job().name}].insert(id);
  jobs_.emplace(id, std::move(job));
}

void Queue::redefine(JobId id, model::Job job) {
  QueuedJob queued = take_out(id);
  queued.redefine(std::move(job));
  add(std::move(queued));
}

QueuedJob Queue::take_out(JobId id) {
  QueuedJob job = std::move(jobs_.extract(id).mapped());
  task_count_ -= job.task_count();
  const auto namesakes = ids_.find({job.job().user, job.job().name});
  namesakes->second.erase(id);
  if (namesakes->second.empty()) ids_.erase(namesakes);
  return job;
}

void Queue::retire(JobId id, Timestamp now) {
  if (!jobs_.contains(id)) return;
  QueuedJob job = take_out(id);
  charge(job.job().user, job.core_time(now), now);
  if (job.running() > 0) add_stopping(std::move(job), now);
}

void Queue::add_stopping(QueuedJob job, Timestamp now) {
  const JobId id = job.id();
  job.keep_only_stopping(now);
  if (job.running() > 0) stopping_.emplace(id, std::move(job));
}

void Queue::stopped(JobId id, const std::string& copy) {
  const auto found = stopping_.find(id);
  if (found == stopping_.end()) return;
  found->second.forget_run(copy);
  if (found->second.running() == 0) stopping_.erase(found);
}

void Queue::follow_clock(Seconds step) {
  for (auto& [id, job] : jobs_) job.follow_clock(step);
  for (auto& [id, job] : stopping_) job.follow_clock(step);
}

void Queue::assume_dispatchers() {
  for (auto& [id, job] : jobs_) job.set_has_dispatcher(true);
}

void Queue::charge(const std::string& user, Seconds core_time, Timestamp when) {
  Charge& charge = charges_[user];
  charge = {decayed(charge.core_time, when - charge.when) + core_time, when};
}

QueuedJob* Queue::find(JobId id) {
  return const_cast<QueuedJob*>(std::as_const(*this).find(id));
}

const QueuedJob* Queue::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? &found->second : nullptr;
}

QueuedJob* Queue::find_any(JobId id) {
  return const_cast<QueuedJob*>(std::as_const(*this).find_any(id));
}

const QueuedJob* Queue::find_any(JobId id) const {
  const auto found = stopping_.find(id);
  return found != stopping_.end() ? &found->second : find(id);
}

const QueuedJob* Queue::named(const std::string& user, const std::string& name) const {
  const auto found = ids_.find({user, name});
  return found != ids_.end() ? find(*found->second.rbegin()) : nullptr;
}

std::map<std::string, Seconds> Queue::usage(Timestamp now) const {
  std::map<std::string, Seconds> usage;
  for (const auto& [user, charge] : charges_) usage[user] = decayed(charge.core_time, now - charge.when);
  for (const auto& [id, job] : jobs_) usage[job.job().user] += job.core_time(now);
  return usage;
}

}  // namespace blomers::queue
