#include "scheduler/execution/attempts.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace blomers::service {

Attempts::Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning)
    : clock_(clock), jobs_(jobs), planning_(planning), last_id_(jobs.journal().last_attempt()) {
  for (const db::AttemptRow& row : jobs.journal().open_attempts()) {
    // The tasks of a job that is set aside are left to run.
    if (jobs.unreadable().contains(row.job) || row.nodes.empty()) continue;
    const db::JobRow job = jobs.journal().find(row.job).value();
    open_[row.id] = {row, job.user, orders::job_folder(job.id, job.submitted)};
    open_[row.id].order_sent = true;
  }
}

Attempt& Attempts::open(const queue::Transition& start, db::AttemptRow row) {
  const queue::QueuedJob& job = *jobs_.queue().find(start.job);
  row.id = ++last_id_;
  row.job = start.job;
  row.task = start.task;
  row.nodes = start.run.nodes;
  row.cores = start.run.cores;
  row.given = start.run.start;
  row.promised_end = start.run.end;
  jobs_.open_attempt(row);
  planning_.tasks_progressed(true);
  return open_[row.id] = {row, job.job().user, orders::job_folder(job.id(), job.submitted())};
}

void Attempts::update(const std::string& user, std::string_view stem, orders::Status status) {
  const auto found = open_.find(parse_number<std::int64_t>(stem.substr(stem.find('/') + 1)).value_or(0));
  if (found == open_.end() || found->second.stem() != stem || found->second.user != user) return;
  Attempt& attempt = found->second;
  // The first report after a restart covers a time that may lie before the window.
  const bool is_recent = attempt.latest.cpu || status.real < Seconds{60};
  if (status.cpu && is_recent)
    own_use_.add_cpu(attempt.nodes.front(), *status.cpu - attempt.latest.cpu.value_or(Seconds{0}),
                     clock_.monotonic());
  if (!status.ended()) {
    attempt.latest = std::move(status);
    return;
  }
  if (status.outcome == orders::Outcome::stopped && status.message.empty())
    status.message = attempt.stop_reason;
  close(open_.extract(attempt.id).mapped(), status);
}

void Attempts::close(const Attempt& attempt, const orders::Status& status) {
  jobs_.close_attempt(attempt.id, status);
  const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  if (job == nullptr || !job->running_tasks().contains(attempt.task)) return;
  const Seconds error = std::chrono::abs(job->runs().at(attempt.task).end - clock_.utc());
  if (status.succeeded() && on_success_) on_success_(*job, attempt, status);
  jobs_.end_task(attempt.job, attempt.task, status);
  // A repair of the plan that was made around an evicted task would only put it back.
  if (!attempt.stop_reason.empty()) return planning_.replan_from_scratch();
  planning_.tasks_progressed(status.succeeded() &&
                             error < Seconds{0.1} + (attempt.promised_end - attempt.given) / 10);
}

int Attempts::count_of(queue::JobId job) const {
  return static_cast<int>(std::ranges::count(open_, job, [](const auto& entry) { return entry.second.job; }));
}

orders::Order Attempts::order_for(const Attempt& attempt) const {
  orders::Order order{.job = attempt.job,
                      .attempt = attempt.id,
                      .folder = attempt.folder,
                      .task = attempt.task,
                      .nodes = attempt.nodes,
                      .local = attempt.local,
                      .cores = attempt.cores,
                      .repeated = attempt.order_sent,
                      .age = std::max(Seconds{0}, clock_.utc() - attempt.given),
                      .stop = !attempt.stop_reason.empty()};
  const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  if (job == nullptr) {
    order.stop = true;
    return order;
  }
  const model::Task& task = *job->task(attempt.task);
  const queue::RetryState retries = job->retry_state(attempt.task);
  order.earlier_tries = retries.failures + retries.losses;
  order.failed_tasks = job->failed();
  order.memory = scaled_memory(task.memory, retries);
  orders::fill_order(order, job->job(), task);
  if (auto& limit = order.execution.memory_limit) limit = scaled_memory(*limit, retries);
  return order;
}

}  // namespace blomers::service
