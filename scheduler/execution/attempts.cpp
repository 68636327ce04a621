#include "scheduler/execution/attempts.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/json.hpp"
#include "scheduler/queue/state/attempt_result.hpp"

namespace blomers::service {

Attempts::Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning)
    : clock_(clock), jobs_(jobs), planning_(planning), last_id_(jobs.journal().last_attempt()) {
  for (const db::AttemptRow& row : jobs.journal().open_attempts()) {
    const db::JobRow job = jobs.journal().find(row.job).value();
    open_[row.id] = {row, job.user, orders::job_folder(job.id, job.submitted)};
    open_[row.id].ever_given = true;
  }
}

Attempt& Attempts::open(const queue::Transition& start, db::AttemptRow claim) {
  const queue::QueuedJob& job = *jobs_.queue().find(start.job);
  claim.id = ++last_id_;
  claim.job = start.job;
  claim.task = start.task;
  claim.nodes = start.run.nodes;
  claim.cores = start.run.cores;
  claim.given = start.run.start;
  claim.promised_end = start.run.end;
  jobs_.record({start});
  jobs_.record([this, claim] { jobs_.journal().open_attempt(claim); });
  planning_.work_moved_on(true);
  return open_[claim.id] = {claim, job.job().user, orders::job_folder(job.id(), job.submitted())};
}

void Attempts::hear(Attempt& attempt, orders::Status status) {
  // The first news after a restart sums up a time that may lie before the window.
  const bool follows_on = attempt.latest.cpu || status.real < Seconds{60};
  if (status.cpu && follows_on)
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
  jobs_.record([this, id = attempt.id, text = dump_json(orders::status_to_json(status))] {
    jobs_.journal().close_attempt(id, text);
  });
  queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  if (job == nullptr || !job->running_tasks().contains(attempt.task)) return;
  const Timestamp now = clock_.utc();
  const Seconds error = std::chrono::abs(job->runs().at(attempt.task).end - now);
  if (status.succeeded() && on_success_) on_success_(*job, attempt, status);
  jobs_.record(queue::conclude(*job, attempt.task, status, now));
  // Promises that were made around a task that has been put out would only bring it back.
  if (!attempt.stop_reason.empty()) return planning_.start_afresh();
  planning_.work_moved_on(status.succeeded() &&
                          error < Seconds{0.1} + (attempt.promised_end - attempt.given) / 10);
}

Attempt* Attempts::find(std::string_view stem) {
  const auto found = open_.find(parse_number<std::int64_t>(stem.substr(stem.find('/') + 1)).value_or(0));
  return found != open_.end() && found->second.stem() == stem ? &found->second : nullptr;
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
                      .repeated = attempt.ever_given,
                      .age = std::max(Seconds{0}, clock_.utc() - attempt.given),
                      .stop = !attempt.stop_reason.empty()};
  const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
  if (job == nullptr) {
    order.stop = true;
    return order;
  }
  const model::Task& task = *job->task(attempt.task);
  const queue::Setbacks setbacks = job->setbacks(attempt.task);
  order.earlier_tries = setbacks.failures + setbacks.losses;
  order.failed_tasks = job->failed();
  order.memory = grown(task.memory, setbacks);
  orders::fill_order(order, job->job(), task);
  if (auto& limit = order.execution.memory_limit) limit = grown(*limit, setbacks);
  return order;
}

Json Attempts::json_of(const db::JobRow& job, std::int64_t after, bool owner) const {
  const std::string folder = orders::job_folder(job.id, job.submitted);
  Json list = Json::array();
  for (const db::AttemptRow& row : jobs_.journal().attempts(job.id, after)) {
    orders::Status status;
    if (const auto live = open_.find(row.id); live != open_.end()) {
      status = live->second.latest;
      if (live->second.holder.empty() && live->second.ever_given)
        status.message = "or has ended unheard, since its dispatcher on " + row.host + " is away";
    } else if (!row.status.empty()) {
      status = orders::status_from_json(parse_json(row.status));
    }
    if (!owner) status.message.clear();
    Json& json = list.emplace_back(orders::status_to_json(status));
    json.update({{"attempt", row.id},
                 {"task", row.task},
                 {"nodes", row.nodes},
                 {"given", unix_seconds(row.given)},
                 {"promised_end", unix_seconds(row.promised_end)},
                 {"summary", describe(status)}});
    const std::string stem = row.spool + "/" + folder + "/" + std::to_string(row.id);
    if (owner) json.update({{"host", row.host}, {"output", stem + ".out"}, {"errors", stem + ".err"}});
  }
  return list;
}

}  // namespace blomers::service
