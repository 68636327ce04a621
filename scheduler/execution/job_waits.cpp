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
    if (const auto waiter = next++; are_over(waiter->jobs)) wake(waiter);
  }
}

void JobWaits::wake(std::list<Waiter>::iterator waiter) {
  const Waiter taken = std::move(*waiter);
  waiters_.erase(waiter);
  taken.callback(are_over(taken.jobs));
}

bool JobWaits::are_over(const std::vector<queue::JobId>& jobs) const {
  return std::ranges::all_of(jobs, [this](queue::JobId id) {
    if (jobs_.queue().find(id) != nullptr || dispatchers_.awaits_report(id)) return false;
    const std::optional<db::JobRow> row = jobs_.journal().find(id);
    return !row || row->end || jobs_.unreadable().contains(id);
  });
}

}  // namespace blomers::service
