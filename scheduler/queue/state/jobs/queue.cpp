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

bool is_idle(const QueuedJob& job) {
  return job.running() == 0 && job.holdings().by_node.empty();
}

}  // namespace

void Queue::add(QueuedJob job) {
  const JobId id = job.id();
  task_count_ += job.task_count();
  if (names_.keys) names_.keys->emplace(job.job().user, job.job().name, id);
  // One that is read back from the journal may be about to get a second attempt that is still running.
  if (job.has_started()) started_.insert(id);
  jobs_.emplace(id, std::move(job));
}

void Queue::start(JobId id, const std::string& copy, Run run) {
  jobs_.at(id).record(copy, std::move(run));
  started_.insert(id);
  if (started_.size() < tidy_at_) return;
  std::erase_if(started_, [this](JobId each) { return is_idle(jobs_.at(each)); });
  tidy_at_ = 2 * started_.size() + 1;
}

std::vector<const QueuedJob*> Queue::running_jobs() const {
  std::vector<const QueuedJob*> running;
  for (const JobId id : started_) {
    if (const QueuedJob& job = jobs_.at(id); !is_idle(job)) running.push_back(&job);
  }
  for (const auto& [id, job] : stopping_) running.push_back(&job);
  return running;
}

void Queue::redefine(JobId id, model::Job job) {
  QueuedJob queued = take_out(id);
  queued.redefine(std::move(job));
  add(std::move(queued));
}

QueuedJob Queue::take_out(JobId id) {
  QueuedJob job = std::move(jobs_.extract(id).mapped());
  task_count_ -= job.task_count();
  if (names_.keys) names_.keys->erase({job.job().user, job.job().name, id});
  started_.erase(id);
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

const QueuedJob* Queue::named(const std::string& user, const std::string& name, JobId before) const {
  if (!names_.keys) {
    names_.keys.emplace();
    for (const auto& [id, job] : jobs_) names_.keys->emplace(job.job().user, job.job().name, id);
  }
  const auto later = names_.keys->lower_bound({user, name, before});
  if (later == names_.keys->begin()) return nullptr;
  const auto& [its_user, its_name, id] = *std::prev(later);
  return its_user == user && its_name == name ? find(id) : nullptr;
}

std::map<std::string, Seconds> Queue::usage(Timestamp now) const {
  std::map<std::string, Seconds> usage;
  for (const auto& [user, charge] : charges_) usage[user] = decayed(charge.core_time, now - charge.when);
  for (const auto& [id, job] : jobs_) {
    if (const Seconds used = job.core_time(now); used > Seconds{0}) usage[job.job().user] += used;
  }
  return usage;
}

}  // namespace blomers::queue
