#include "scheduler/queue/methods/job_waits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {

JobWaits::JobWaits(wire::Methods& methods, wire::EventLoop& loop, PersistentQueue& jobs,
                   Dispatchers& dispatchers, Summarise summarise)
    : loop_(loop), jobs_(jobs), dispatchers_(dispatchers), summarise_(std::move(summarise)) {
  methods.add("jobs.wait", wire::Role::reader, "jobs timeout", std::bind_front(&JobWaits::wait, this));
  jobs.observe([this] { answer_waiters(); });
}

void JobWaits::wait(const wire::Call& call) {
  const double timeout = optional_member<double>(call.params(), "timeout").value_or(20);
  if (timeout < 0 || timeout > 120) refuse_member("timeout", "from 0 to 120 seconds");
  const auto waiter = waiters_.insert(waiters_.end(), {call, job_ids_in(call.params())});
  waiter->timeout = std::make_unique<wire::Timer>(loop_, [this, waiter] { answer(waiter); });
  waiter->timeout->start(Seconds{timeout});
  answer_waiters();
}

void JobWaits::answer_waiters() {
  for (auto next = waiters_.begin(); next != waiters_.end();) {
    if (const auto waiter = next++; are_over(waiter->jobs)) answer(waiter);
  }
}

bool JobWaits::are_over(const std::vector<queue::JobId>& jobs) {
  return std::ranges::all_of(jobs, [this](queue::JobId id) {
    if (jobs_.queue().find(id) != nullptr || dispatchers_.is_stopping(id)) return false;
    const std::optional<db::JobRow> row = jobs_.journal().find(id);
    return !row || row->end;
  });
}

void JobWaits::answer(std::list<Waiter>::iterator waiter) {
  const Waiter taken = std::move(*waiter);
  waiters_.erase(waiter);
  Json jobs = Json::array();
  for (const queue::JobId id : taken.jobs) {
    const std::optional<db::JobRow> row = jobs_.journal().find(id);
    if (!row) return taken.call.fail(wire::Fault::not_found, fmt::format("there is no job {}", id));
    jobs.push_back(summarise_(*row));
  }
  taken.call.reply({{"jobs", std::move(jobs)}, {"over", are_over(taken.jobs)}});
}

}  // namespace blomers::service
