// The part of Attempts that deals with two attempts at one task. One is the task's run, and the other is
// extra.
#include <utility>

#include "protocol/orders/superseded.hpp"
#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

void Attempts::restore_extra(Attempt& attempt, const db::JobRow& row) {
  constexpr Seconds rounding{1e-3};
  const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
  if (job == nullptr) {
    if (!row.end || row.end->outcome == "cancelled") return;
    attempt.extra = true;
    return supersede(attempt);
  }
  const model::Task* task = job->task(attempt.task);
  if (task == nullptr || !task->execution.speculative) return;
  const queue::Run* run =
      job->running_tasks().contains(attempt.task) ? &job->runs().at(attempt.task) : nullptr;
  if (run != nullptr && run->nodes == attempt.nodes &&
      std::chrono::abs(run->start - attempt.given) < rounding)
    return;
  make_extra(attempt, *job);
  // It is not stored whether it had been told to stop, and so whether it still can succeed.
  supersede(attempt);
}

/// The other open attempt at its task, unless that is superseded. Null if there is none.
Attempt* Attempts::twin_of(const Attempt& attempt) {
  for (const AttemptId id : attempt.extra ? of_job(attempt.job) : extras_) {
    const auto other = open_.find(id);
    if (other == open_.end()) continue;
    Attempt& twin = other->second;
    if (twin.extra != attempt.extra && twin.job == attempt.job && twin.task == attempt.task &&
        !twin.superseded)
      return &twin;
  }
  return nullptr;
}

/// For an attempt that has ended. True if it is now closed, and its task goes on or has ended without it.
bool Attempts::settle_twins(Attempt& attempt, const orders::Status& status) {
  // One that succeeded before its dispatcher heard of the stop has delivered its results.
  Attempt* twin = attempt.superseded && !status.succeeded() ? nullptr : twin_of(attempt);
  const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  if (twin != nullptr && job != nullptr && job->running_tasks().contains(attempt.task)) {
    if (attempt.extra && status.succeeded()) promote(attempt, *twin);
    if (!attempt.extra && !status.succeeded() && twin->stop_reason.empty()) promote(*twin, attempt);
  }
  if (!attempt.extra) {
    if (twin != nullptr) supersede(*twin);
    return false;
  }
  release_extra(attempt);
  extras_.erase(attempt.id);
  close(attempt, attempt.superseded || status.succeeded() ? orders::as_superseded(status) : status);
  planning_.tasks_progressed(false);
  return true;
}

void Attempts::promote(Attempt& second, Attempt& first) {
  release_extra(second);
  second.extra = second.superseded = false;
  extras_.erase(second.id);
  jobs_.replace_run(
      second.job, second.task,
      {queue::Run::State::running, second.nodes, second.cores, second.given, second.promised_end});
  make_extra(first, *jobs_.queue().find(first.job));
}

void Attempts::make_extra(Attempt& attempt, const queue::QueuedJob& job) {
  attempt.extra = attempt.doubled = true;
  extras_.insert(attempt.id);
  jobs_.hold_extra(attempt.job, attempt.nodes,
                   attempt.extra_holding.emplace(demand_of(job, attempt.task, attempt.cores)), 1);
}

void Attempts::release_extra(Attempt& attempt) {
  const std::optional<queue::Demand> held = std::exchange(attempt.extra_holding, std::nullopt);
  if (held && jobs_.queue().find_any(attempt.job) != nullptr)
    jobs_.hold_extra(attempt.job, attempt.nodes, *held, -1);
}

void Attempts::supersede(Attempt& attempt) {
  if (std::exchange(attempt.superseded, true)) return;
  attempt.stop_sent = false;
  mark_pending(attempt);
  stop(attempt, std::string(orders::superseded_message));
}

}  // namespace blomers::service
