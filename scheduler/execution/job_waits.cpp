#include "scheduler/execution/job_waits.hpp"

#include <algorithm>

namespace blomers::service {

JobWaits::JobWaits(wire::Executor& executor, PersistentQueue& jobs, const Dispatchers& dispatchers)
    : executor_(executor), jobs_(jobs), dispatchers_(dispatchers) {
  jobs.observe([this] { wake_waiters(); });
}

void JobWaits::wait(std::vector<queue::JobId> jobs, Seconds timeout, Callback callback) {
  const auto waiter = waiters_.insert(waiters_.end(), {std::move(jobs), std::move(callback)});
  waiter->timeout = executor_.make_timer([this, waiter] { wake(waiter); });
  waiter->timeout->start(timeout);
  wake_waiters();
}

void JobWaits::wake_waiters() {
  for (auto next = waiters_.begin(); next != waiters_.end();) {
    if (const auto waiter = next++; is_done(*waiter)) wake(waiter);
  }
}

void JobWaits::wake(std::list<Waiter>::iterator waiter) {
  Waiter taken = std::move(*waiter);
  waiters_.erase(waiter);
  taken.callback(is_done(taken));
}

bool JobWaits::is_over(queue::JobId job) const {
  if (jobs_.queue().find(job) != nullptr || dispatchers_.awaits_report(job)) return false;
  const std::optional<db::JobRow> row = jobs_.journal().find(job);
  return !row || row->end || jobs_.unreadable().contains(job);
}

bool JobWaits::is_done(Waiter& waiter) const {
  const std::vector<queue::JobId>& jobs = waiter.jobs;
  while (waiter.seen_over < jobs.size() && is_over(jobs[waiter.seen_over])) ++waiter.seen_over;
  if (waiter.seen_over < jobs.size()) return false;
  // One may have been retried since it was seen.
  const auto again = std::ranges::find_if(jobs, [this](queue::JobId id) { return jobs_.queue().find(id); });
  waiter.seen_over = static_cast<std::size_t>(again - jobs.begin());
  return again == jobs.end();
}

}  // namespace blomers::service
