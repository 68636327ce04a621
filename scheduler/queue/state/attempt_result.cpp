#include "scheduler/queue/state/attempt_result.hpp"

#include <algorithm>
#include <cmath>

#include "core/backoff.hpp"
#include "protocol/orders/vacating.hpp"

namespace blomers::queue {
namespace {

using orders::Outcome;

/// A task that was cut off is made again without using up a retry, until that has happened too often.
std::optional<RetryState> after_loss(QueuedJob& job, const std::string& copy, const orders::Status& status,
                                     Timestamp now) {
  constexpr int most_losses = 4;
  constexpr Seconds bad_node_time{120};
  const std::string& node = job.runs().at(copy).nodes.front();
  RetryState next = job.retry_state(copy);
  next.not_before = now + Seconds{status.outcome == Outcome::stopped ? 0.5 : 0.1 * next.losses};
  if (orders::was_vacated(status)) return next;
  if (status.outcome != Outcome::stopped) {
    // It came back to an avoided node for want of another, so its attempts must outlast a short outage.
    if (!status.refused && next.losses > 0 && job.avoided_nodes(now).contains(node))
      next.not_before = now + Seconds{std::min(90.0, 10 * std::pow(3, next.losses - 1))};
    job.avoid_node(node, now + bad_node_time);
  }
  // Each bad node may cost every task an attempt.
  return ++next.losses < most_losses + std::ssize(job.avoided_nodes(now)) ? std::optional(next)
                                                                          : std::nullopt;
}

std::optional<RetryState> after_failure(RetryState next, const model::Execution& rules,
                                        const orders::Status& status, Timestamp now) {
  constexpr Seconds longest_doubled_pause{3600};
  const bool gave_up = status.outcome == Outcome::exited && status.exit == rules.no_retry_exit;
  // One whose outcome is unknown may still be running.
  if (next.failures >= rules.retries || gave_up || status.outcome == Outcome::unknown) return std::nullopt;
  const Backoff backoff{rules.backoff, std::max(rules.backoff, longest_doubled_pause)};
  next.not_before = now + backoff.before_retry(next.failures++);
  if (status.outcome == Outcome::memory_limit)
    next.memory_factor = std::min(next.memory_factor * rules.memory_growth, 1e6);
  return next;
}

}  // namespace

Transition apply_attempt_result(QueuedJob& job, const std::string& copy, const orders::Status& status,
                                Timestamp now) {
  Run run = job.runs().at(copy);
  run.state = Run::State::done;
  run.end = std::max(run.start, now);
  // The dispatcher may have been away when it ended.
  if (status.real && run.end - run.start > *status.real + status.paused + Seconds{60})
    run.end = run.start + *status.real + status.paused;
  if (status.succeeded()) return end_copy(job, copy, run, TaskState::done);
  if (job.cancelling().contains(copy)) return end_copy(job, copy, run, TaskState::cancelled);

  const bool cut_off = status.outcome == Outcome::stopped || status.outcome == Outcome::unreachable ||
                       status.outcome == Outcome::lost;
  const std::optional<RetryState> next =
      cut_off ? after_loss(job, copy, status, now)
              : after_failure(job.retry_state(copy), job.task(copy)->execution, status, now);
  if (!next) return end_copy(job, copy, run, TaskState::failed);
  job.requeue(copy, *next, now);
  return {job.id(), copy, run, TaskState::waiting};
}

Transition cancel_running_task(QueuedJob& job, const std::string& copy, Timestamp now) {
  Run run = job.runs().at(copy);
  if (!job.task(copy)->command.empty()) {
    job.set_cancelling(copy);
    return {job.id(), copy, run, TaskState::running};
  }
  run.end = std::max(run.start, now);
  return end_copy(job, copy, run, TaskState::cancelled);
}

}  // namespace blomers::queue
