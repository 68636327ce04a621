#include "scheduler/execution/attempts.hpp"

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "protocol/orders/gpu_variables.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/superseded.hpp"

namespace blomers::service {
namespace {

using orders::Outcome;

/// Numbers go on from the clock's microseconds, so that a restored journal does not repeat those that it has
/// forgotten. If the clock is behind the journal, a random jump has to do.
AttemptId first_unused_id(AttemptId last_stored, Timestamp now) {
  const auto microseconds = static_cast<AttemptId>(std::clamp(unix_seconds(now) * 1e6, 0.0, 0x1p52));
  return microseconds > last_stored ? microseconds
                                    : last_stored + 1 + std::stoll(random_token(4), nullptr, 16);
}

AttemptId id_in(std::string_view stem) {
  return parse_number<AttemptId>(stem.substr(stem.find('/') + 1)).value_or(0);
}

/// Whether an end tells only that its reporter has lost track of the task, or never saw it start.
bool is_inferred(const orders::Status& status) {
  if (status.exit) return false;  // a recorded end, to which Slurm may have added that it pre-empted the job
  if (status.outcome == Outcome::lost || status.outcome == Outcome::unknown) return true;
  return !status.started && (status.outcome == Outcome::unreachable || status.outcome == Outcome::stopped ||
                             status.outcome == Outcome::error);
}

}  // namespace

Attempts::Attempts(const Clock& clock, PersistentQueue& jobs, Planning& planning)
    : clock_(clock),
      jobs_(jobs),
      planning_(planning),
      last_id_(first_unused_id(jobs.journal().last_attempt(), clock.utc()) - 1) {
  for (const db::AttemptRow& row : jobs.journal().open_attempts()) restore(row);
  for (const db::AttemptRow& row : jobs.journal().uncollected_attempts()) restore(row);
  // What a job counted goes with it.
  jobs.observe_jobs([this] {
    for (const AttemptId id : extras_) {
      if (Attempt& attempt = open_.at(id); jobs_.queue().find_any(attempt.job) == nullptr)
        attempt.extra_holding.reset();
    }
  });
}

void Attempts::restore(const db::AttemptRow& row) {
  // The tasks of a job that is set aside are left to run.
  if (jobs_.unreadable().contains(row.job) || row.nodes.empty()) return;
  const db::JobRow job = jobs_.journal().find(row.job).value();
  Attempt& attempt = (row.uncollected ? uncollected_ : open_)[row.id] = {
      row, job.user, orders::job_folder(job.id, job.submitted)};
  attempt.opened = clock_.monotonic() - std::max(Seconds{0}, clock_.utc() - row.given);
  attempt.presence_since = clock_.monotonic();
  attempt.order_sent = true;
  attempt.started = row.uncollected;
  const queue::QueuedJob* queued = jobs_.queue().find_any(row.job);
  if (!row.uncollected && queued != nullptr && queued->running_tasks().contains(row.task))
    attempt.gpus = queued->runs().at(row.task).gpus;
  own_use_.hold_gpus(attempt.nodes, attempt.gpus, 1, clock_.monotonic());
  by_job_[row.job].insert(row.id);
  if (!row.uncollected) restore_extra(attempt, job);
  if (job.end && !row.uncollected) stop(attempt, "its job was cancelled");
}

Attempt& Attempts::open(const queue::Transition& start, Attempt attempt) {
  const queue::QueuedJob& job = *jobs_.queue().find(start.job);
  attempt.id = ++last_id_;
  attempt.job = start.job;
  attempt.task = start.task;
  attempt.nodes = start.run.nodes;
  attempt.cores = start.run.cores;
  attempt.gpus = start.run.gpus;
  own_use_.hold_gpus(attempt.nodes, attempt.gpus, 1, clock_.monotonic());
  attempt.given = start.run.start;
  attempt.promised_end = start.run.end;
  attempt.user = job.job().user;
  attempt.folder = orders::job_folder(job.id(), job.submitted());
  attempt.opened = attempt.presence_since = clock_.monotonic();
  jobs_.open_attempt(attempt);
  planning_.tasks_progressed(true);
  by_job_[start.job].insert(last_id_);
  mark_pending(attempt);
  Attempt& opened = open_[last_id_] = std::move(attempt);
  if (!opened.extra) return opened;
  make_extra(opened, job);
  if (Attempt* first = twin_of(opened)) first->doubled = true;
  return opened;
}

void Attempts::take_dispatcher_report(const std::string& user, SessionId from, std::string_view stem,
                                      const orders::Status& status) {
  Attempt* attempt = find(id_in(stem));
  if (attempt == nullptr || attempt->user != user || attempt->stem() != stem) return;
  if (attempt->uncollected) return take_collection(*attempt, status);
  if (!status.ended()) return take_progress(*attempt, status);
  if (!attempt->leases || !is_inferred(status)) return finish(*attempt, status);
  if (attempt->end && !attempt->end->needs_dispatcher) return conclude(*attempt);
  // A dispatcher that has woken knows nothing of what another did meanwhile.
  if (attempt->holder == from && attempt->presence != Presence::running) return finish(*attempt, status);
  if (attempt->holder == from) attempt->holder = 0;
  attempt->given_up_by = from;
  mark_pending(*attempt);
}

void Attempts::recover(const std::string& user, const db::AttemptRow& row, const orders::Status& status) {
  const queue::QueuedJob* job = jobs_.queue().find(row.job);
  if (job == nullptr || job->job().user != user || !jobs_.restored_from(row.job) || !status.ended()) return;
  if (const auto open = open_.find(row.id); open != open_.end()) {
    if (open->second.job == row.job && !is_inferred(status)) finish(open->second, status);
    return;
  }
  const bool is_new =
      row.id < first_own_id_ && !recovered_.contains(row.id) && !jobs_.journal().has_attempt(row.id);
  if (!is_new || !job->number_of(row.task) || job->state_of(row.task) != queue::TaskState::waiting) return;
  recovered_.insert(row.id);
  jobs_.replace_run(row.job, row.task,
                    {queue::Run::State::running, row.nodes, row.cores, row.given, row.promised_end});
  jobs_.open_attempt(row);
  restore(row);
  finish(open_.at(row.id), status);
}

void Attempts::take_agent_report(Attempt& attempt, Presence presence,
                                 const std::optional<orders::TaskReport>& report) {
  attempt.agent_has_entry = true;
  if (attempt.end) return;
  if (report) {
    attempt.watched = true;
    attempt.revocable = false;
    take_progress(attempt, report->status);
    if (report->status.ended()) attempt.end = report;
  }
  if (std::exchange(attempt.presence, presence) == presence) return;
  attempt.presence_since = clock_.monotonic();
  attempt.stop_sent_to_agent = false;
  if (presence == Presence::running) set_released(attempt, false);
  if (attempt.holder == 0 || !attempt.stop_reason.empty()) mark_pending(attempt);
}

/// Both the agent and the dispatcher report, so a status may be older than the last.
void Attempts::take_progress(Attempt& attempt, const orders::Status& status) {
  if (status.started) {
    attempt.started = true;
    attempt.revocable = false;
  }
  if (status.cpu > attempt.cpu_counted) {
    // The first report after a restart covers a time that may lie before the window.
    if (attempt.latest.cpu || status.real < Seconds{60})
      own_use_.add_cpu(attempt.nodes.front(), *status.cpu - attempt.cpu_counted, clock_.monotonic());
    attempt.cpu_counted = *status.cpu;
  }
  if (!status.ended() && (status.started || !attempt.started)) attempt.latest = status;
}

void Attempts::take_collection(Attempt& attempt, const orders::Status& status) {
  if (!status.ended()) return;
  if (status.outcome == Outcome::lost || status.outcome == Outcome::unreachable) {
    attempt.given_up_by = std::exchange(attempt.holder, 0);  // the next dispatcher tries again
    return;
  }
  if (!is_inferred(status)) {
    orders::Status stored = orders::status_from_json(parse_json(attempt.status));
    stored.remote = status.remote;
    attempt.status = dump_json(orders::status_to_json(stored));
  }
  attempt.uncollected = false;
  jobs_.update_attempt(attempt);
  unlist(uncollected_.extract(attempt.id).mapped());
}

bool Attempts::claim(const std::string& user, std::string_view stem) {
  // A pre script only asks whether to run, so that a long one on a sleeping laptop holds no cores.
  constexpr std::string_view pre = ".pre";
  if (stem.ends_with(pre)) return find_open(user, stem.substr(0, stem.size() - pre.size())) != nullptr;
  Attempt* attempt = find_open(user, stem);
  if (attempt == nullptr) return false;
  attempt->revocable = false;
  set_released(*attempt, false);
  // Its supervisor may be out of the agent's reach.
  if (!attempt->agent_has_entry && std::exchange(attempt->watched, false)) jobs_.update_attempt(*attempt);
  return true;
}

void Attempts::conclude(Attempt& attempt) {
  const orders::Status status = attempt.end.value().status;
  attempt.uncollected = status.remote;
  finish(attempt, status);
}

void Attempts::finish(Attempt& attempt, orders::Status status) {
  take_progress(attempt, status);
  if (settle_twins(attempt, status)) return;
  if (status.outcome == Outcome::stopped && status.message.empty()) status.message = attempt.stop_reason;
  const Attempt closed = close(attempt, status);
  const queue::QueuedJob* job = jobs_.queue().find_any(closed.job);
  if (job == nullptr || !job->running_tasks().contains(closed.task)) return;
  const bool is_queued = jobs_.queue().find(closed.job) != nullptr;
  const Seconds error = std::chrono::abs(job->runs().at(closed.task).end - jobs_.now());
  if (is_queued && status.succeeded()) {
    for (const SuccessObserver& observer : on_success_) observer(*job, closed, status);
  }
  jobs_.end_task(closed.job, closed.task, status);
  // A repair of the plan that was made around an evicted task would only put it back.
  if (is_queued && !closed.stop_reason.empty()) return planning_.replan_from_scratch();
  planning_.tasks_progressed(status.succeeded() &&
                             error < Seconds{0.1} + (closed.promised_end - closed.given) / 10);
}

void Attempts::take_back(Attempt& attempt) {
  const orders::Status status{.outcome = Outcome::stopped,
                              .message = "before it started, since its dispatcher went away"};
  if (settle_twins(attempt, status)) return;
  const Attempt closed = close(attempt, status);
  jobs_.take_back_task(closed.job, closed.task);
  planning_.tasks_progressed(false);
}

Attempt Attempts::close(Attempt& attempt, const orders::Status& status) {
  Attempt closed = std::move(open_.extract(attempt.id).mapped());
  closed.status = dump_json(orders::status_to_json(status));
  jobs_.update_attempt(closed);
  own_use_.hold_gpus(closed.nodes, closed.gpus, -1, clock_.monotonic());
  if (closed.uncollected) {
    Attempt& kept = uncollected_[closed.id] = closed;
    kept.holder = 0;
    kept.stop_reason.clear();
    mark_pending(kept);
  } else {
    unlist(closed);
  }
  if (on_end_) on_end_(closed, status);
  if (on_close_) on_close_(closed);
  return closed;
}

void Attempts::unlist(const Attempt& attempt) {
  const auto listed = by_job_.find(attempt.job);
  listed->second.erase(attempt.id);
  if (listed->second.empty()) by_job_.erase(listed);
}

void Attempts::stop(Attempt& attempt, const std::string& reason) {
  if (!attempt.stop_reason.empty()) return;
  attempt.stop_reason = reason;
  attempt.stop_since = clock_.monotonic();
  mark_pending(attempt);
}

void Attempts::set_released(const Attempt& attempt, bool released) {
  if (attempt.extra) {
    if (released) release_extra(open_.at(attempt.id));
    return;
  }
  const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
  if (job == nullptr || !job->running_tasks().contains(attempt.task) ||
      job->released_tasks().contains(attempt.task) == released)
    return;
  jobs_.set_released(attempt.job, attempt.task, released);
  planning_.tasks_progressed(false);
}

void Attempts::note_leases(Attempt& attempt) {
  if (!std::exchange(attempt.leases, true)) jobs_.update_attempt(attempt);
}

std::vector<AttemptId> Attempts::take_pending(AttemptId last) {
  const auto end = pending_.upper_bound(last);
  std::vector<AttemptId> taken(pending_.begin(), end);
  pending_.erase(pending_.begin(), end);
  return taken;
}

Attempt* Attempts::find(AttemptId id) {
  return const_cast<Attempt*>(std::as_const(*this).find(id));
}

const Attempt* Attempts::find(AttemptId id) const {
  for (const auto* attempts : {&open_, &uncollected_}) {
    if (const auto found = attempts->find(id); found != attempts->end()) return &found->second;
  }
  return nullptr;
}

Attempt* Attempts::find_open(const std::string& user, std::string_view stem) {
  const auto found = open_.find(id_in(stem));
  return found != open_.end() && found->second.user == user && found->second.stem() == stem ? &found->second
                                                                                            : nullptr;
}

const std::set<AttemptId>& Attempts::of_job(queue::JobId job) const {
  static const std::set<AttemptId> none;
  const auto found = by_job_.find(job);
  return found != by_job_.end() ? found->second : none;
}

int Attempts::count_of(queue::JobId job) const {
  return static_cast<int>(
      std::ranges::count_if(of_job(job), [this](AttemptId id) { return open_.contains(id); }));
}

std::vector<const Attempt*> Attempts::of_job_where(queue::JobId job, bool (Attempt::*holds)() const) const {
  std::vector<const Attempt*> found;
  for (const AttemptId id : of_job(job)) {
    const auto open = open_.find(id);
    if (open != open_.end() && (open->second.*holds)()) found.push_back(&open->second);
  }
  return found;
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
                      .age = clock_.monotonic() - attempt.opened,
                      .stop = !attempt.stop_reason.empty(),
                      .superseded = attempt.superseded,
                      .started = attempt.started};
  const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
  if (job == nullptr) return order;
  const model::Task& task = *job->task(attempt.task);
  const queue::RetryState retries = job->retry_state(attempt.task);
  order.earlier_tries = retries.failures + retries.losses + (attempt.extra ? 1 : 0);
  order.failed_tasks = job->failed();
  order.memory = scaled_memory(task.memory, retries);
  orders::fill_order(order, job->job(), task);
  if (auto& limit = order.execution.memory_limit) limit = scaled_memory(*limit, retries);
  add_gpus(attempt, order);
  return order;
}

void Attempts::add_gpus(const Attempt& attempt, orders::Order& order) const {
  if (attempt.gpus.empty() && (order.gpus > 0 || !hides_gpus_)) return;
  // A dispatcher from before leases would lay our choice over Slurm's own.
  if (!attempt.leases && attempt.claimant.ends_with(" slurm")) return;
  const std::vector<model::Node>& nodes = planning_.schedule()->pool.nodes;
  const auto node = std::ranges::find(nodes, attempt.nodes.front(), &model::Node::name);
  const auto is_handed_out = [](const model::Gpu& gpu) { return gpu.state != model::Gpu::State::integrated; };
  const bool has_gpus = node != nodes.end() && std::ranges::any_of(node->gpus, is_handed_out);
  if (has_gpus || !attempt.gpus.empty())
    orders::set_gpu_variables(order, attempt.gpus, has_gpus ? node->gpus.front().vendor : "");
}

}  // namespace blomers::service
