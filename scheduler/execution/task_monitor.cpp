#include "scheduler/execution/task_monitor.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/prediction/capacity/estimates.hpp"

namespace blomers::service {
namespace {

constexpr Seconds review_period{1};
/// A dispatcher's report of an end follows its agent's within this, unless something is wrong.
constexpr Seconds report_delay{0.25};
/// By then an agent that has started has heard from every supervisor, and has told us.
constexpr Seconds agent_delay{3};

}  // namespace

TaskMonitor::TaskMonitor(wire::Executor& executor, PersistentQueue& jobs, Planning& planning,
                         nodes::LivePool& pool, Attempts& attempts, const NodeAgents& agents,
                         Dispatchers& dispatchers)
    : clock_(executor),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      attempts_(attempts),
      agents_(agents),
      dispatchers_(dispatchers),
      review_timer_(executor.make_timer([this] { review(); })) {
  planning.observe([this] {
    for (const model::Node& node : planning_.schedule()->pool.nodes) {
      if (node.unavailable.empty()) attempts_.own_use().track(node.name, clock_.monotonic());
    }
    if (!review_timer_->pending()) review_timer_->start(review_period);
  });
}

void TaskMonitor::review() {
  publish_own_use();
  if (!attempts_.all().empty() || !attempts_.own_use().empty()) review_timer_->start(review_period);
  if (attempts_.all().empty()) return;
  review_holdings();
  review_evictions();
  dispatchers_.dispatch_soon();
}

void TaskMonitor::review_holdings() {
  std::set<queue::JobId> stalled;
  for (auto& [id, attempt] : attempts_.all()) {
    // While it has a holder, it may start at any moment.
    if (attempt.holder != 0 && attempt.presence == Presence::unknown)
      attempt.presence_since = clock_.monotonic();
    if (holds_nothing(attempt)) attempts_.set_released(attempt, true);
    if (attempt.presence != Presence::running) attempt.given_up_by = 0;
    if (attempt.holder == 0) attempts_.mark_pending(attempt);
    if (attempt.is_stuck()) stalled.insert(attempt.job);
  }
  for (const auto& [id, job] : jobs_.queue().jobs()) jobs_.set_stalled(id, stalled.contains(id));
}

/// For an attempt that stays open, since only its dispatcher can say what became of it.
bool TaskMonitor::holds_nothing(const Attempt& attempt) const {
  const Instant now = clock_.monotonic();
  if (attempt.presence == Presence::running) return false;
  if (attempt.presence == Presence::gone) return now - attempt.presence_since >= report_delay;
  // Cancelling must free what nobody can see or stop.
  const auto cancelled = jobs_.queue().stopping().find(attempt.job);
  if (cancelled != jobs_.queue().stopping().end() &&
      now - attempt.stop_since > cancelled->second.task(attempt.task)->execution.grace + agent_delay)
    return true;
  // An agent that would know of it does not, as after the node's reboot.
  if (!attempt.watched || attempt.presence != Presence::unknown) return false;
  const std::optional<Instant> attached = agents_.attached_since(attempt.nodes.front());
  return attached && now - std::max(*attached, attempt.presence_since) > agent_delay;
}

void TaskMonitor::review_evictions() {
  const Timestamp now = jobs_.now();
  const std::shared_ptr<const queue::Schedule> schedule = planning_.schedule();
  queue::Evictions evictions(jobs_.queue(), *schedule, now);
  std::map<std::pair<queue::JobId, std::string_view>, Attempt*> stoppable;
  bool making_room = false;
  for (auto& [id, attempt] : attempts_.all()) {
    const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
    if (job == nullptr || !job->running_tasks().contains(attempt.task) ||
        job->released_tasks().contains(attempt.task))
      continue;
    revise_end(attempt, *job, evictions.speed_on(attempt.nodes.front()));
    if (attempt.is_stuck() || jobs_.queue().find(attempt.job) == nullptr) continue;
    stoppable[{attempt.job, attempt.task}] = &attempt;
    making_room |= !attempt.stop_reason.empty();
    if (const auto move =
            evictions.move(*job, attempt.task, attempt.promised_end - attempt.given, attempt.planned_speed)) {
      jobs_.avoid_node(attempt.job, attempt.nodes.front(),
                       job->task(attempt.task)->execution.grace + Seconds{60});
      attempts_.stop(attempt, move->reason);
      making_room = true;
    }
  }
  if (making_room) return;
  const auto can_stop = [&](queue::JobId job, const std::string& task) {
    return stoppable.contains({job, task});
  };
  for (const auto& [job, task, reason] : evictions.preempt(can_stop))
    attempts_.stop(*stoppable.at({job, task}), reason);
}

void TaskMonitor::publish_own_use() {
  const Instant now = clock_.monotonic();
  const Seconds since_last = std::min(now - std::exchange(reviewed_, now), 2 * review_period);
  std::map<std::string, Bytes> held;
  for (const auto& [id, attempt] : attempts_.all()) {
    const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
    if (job == nullptr || job->released_tasks().contains(attempt.task)) continue;
    const Bytes measured = attempt.latest.memory.value_or(Bytes{});
    held[attempt.nodes.front()].count += measured.count;
    // A task is measured on its first node alone. On the others, it is taken to use what it asked for.
    for (std::size_t other = 1; attempt.started && other < attempt.nodes.size(); ++other) {
      held[attempt.nodes[other]].count += std::max(measured, job->task(attempt.task)->memory).count;
      attempts_.own_use().add_cpu(attempt.nodes[other], since_last * attempt.cores, now);
    }
  }
  for (const auto& [node, memory] : held) attempts_.own_use().note_memory(node, memory, now);
  for (const auto& [node, use] : attempts_.own_use().summarise(now)) pool_.registry().set_own_use(node, use);
}

void TaskMonitor::revise_end(Attempt& attempt, const queue::QueuedJob& job, std::optional<double> speed) {
  const Timestamp now = jobs_.now();
  queue::Run run = job.runs().at(attempt.task);
  const Timestamp expected = run.end;
  if (speed && attempt.speed == 0) attempt.speed = attempt.planned_speed = *speed;
  if (speed && *speed != attempt.speed)
    run.end = now + (run.end - now) * (std::exchange(attempt.speed, *speed) / *speed);
  if (run.end <= now && !attempt.stop_reason.empty()) {
    run.end = now + std::max(review_period, job.task(attempt.task)->execution.grace);
  } else if (run.end <= now) {
    // The longer a task has overrun, the longer it is likely to go on.
    const Seconds learned =
        prediction::time_left(pool_.learner(), job.job(), *job.task(attempt.task), attempt.task,
                              attempt.cores, speed.value_or(1), now - run.start);
    run.end = now + std::max({review_period, (now - run.start) / 4, learned});
  }
  if (run.end == expected) return;
  jobs_.set_expected_end(attempt.job, attempt.task, run.end);
  planning_.tasks_progressed(false);
}

}  // namespace blomers::service
