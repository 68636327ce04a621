#include "scheduler/execution/task_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scheduler/execution/owner_rules.hpp"
#include "scheduler/prediction/estimates/memory_use.hpp"

namespace blomers::service {
namespace {

constexpr Seconds review_period{1};
/// A dispatcher's report of an end follows its agent's within this, unless something is wrong.
constexpr Seconds report_delay{0.25};
/// By then an agent that has started has heard from every supervisor, and has told us.
constexpr Seconds agent_delay{3};

/// Whether the plan's times, or its memory, no longer fit the task.
bool differs_much(const queue::Measured& before, const queue::Measured& now) {
  return std::abs(std::log(now.slowdown / before.slowdown)) > 0.05 ||
         now.frozen_until != before.frozen_until ||
         (prediction::exceeds_request(before.memory, now.memory) && before.memory.count > 0);
}

/// A task that has not ended yet is news about its like, once it has run a twentieth longer.
bool has_aged(const queue::Schedule& schedule, const queue::QueuedJob& job, const queue::Run& run,
              Timestamp now) {
  return now - schedule.plan.origin > (now - run.start) / 20 && schedule.planned(job.id()) != nullptr;
}

double planned_cpu_share(const queue::Schedule& schedule, const queue::QueuedJob& job,
                         const std::string& copy) {
  const model::Task* const task = schedule.planned_task(job, copy);
  return task != nullptr ? task->cpu_share : 1;
}

/// A pause with no end is taken to last about as long again. Its end moves in steps, since each makes a plan.
Timestamp end_of_pause(const nodes::LiveNode* node, Timestamp now) {
  constexpr Seconds least{60};
  if (node == nullptr || !node->owner_state.pause)
    return Timestamp{(std::floor(now.time_since_epoch() / least) + 2) * least};
  const auto& pause = *node->owner_state.pause;
  if (pause.until) return *pause.until;
  Seconds length = least;
  while (length < (now - pause.since) * 1.5) length *= 2;
  return pause.since + length;
}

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
  review_progress();
  stop_tasks_past_hours(attempts_, jobs_.queue(), pool_, jobs_.now());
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
  stalled_.insert(stalled.begin(), stalled.end());
  for (const queue::JobId id : stalled_) {
    if (jobs_.queue().find(id) != nullptr) jobs_.set_stalled(id, stalled.contains(id));
  }
  stalled_ = std::move(stalled);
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
    if (job == nullptr || attempt.extra || !job->running_tasks().contains(attempt.task) ||
        job->released_tasks().contains(attempt.task))
      continue;
    if (attempt.is_stuck() || attempt.latest.frozen || jobs_.queue().find(attempt.job) == nullptr) continue;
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

void TaskMonitor::review_progress() {
  const Timestamp now = jobs_.now();
  const queue::Schedule& schedule = *planning_.schedule();
  const queue::Evictions speeds(jobs_.queue(), schedule, now);
  std::erase_if(meters_, [&](const auto& meter) { return !attempts_.all().contains(meter.first); });
  std::map<queue::JobId, std::map<std::string, queue::Measured>> measured;
  std::optional<bool> as_planned;
  for (auto& [id, attempt] : attempts_.all()) {
    const queue::QueuedJob* job = jobs_.queue().find_any(attempt.job);
    if (job == nullptr || attempt.extra || !job->running_tasks().contains(attempt.task) ||
        job->released_tasks().contains(attempt.task))
      continue;
    const queue::Measured& latest = measured[attempt.job][attempt.task] = measure(attempt, *job, speeds);
    const auto before = job->measured().find(attempt.task);
    const queue::Run& run = job->runs().at(attempt.task);
    if (run.end <= now) {
      // The longer a task has overrun, the longer it is likely to go on. The next plan says how long.
      const bool stopping = !attempt.stop_reason.empty();
      const Seconds more = stopping ? job->task(attempt.task)->execution.grace : (now - run.start) / 4;
      jobs_.set_expected_end(attempt.job, attempt.task, now + std::max(review_period, more));
      as_planned = false;
    } else if (differs_much(before != job->measured().end() ? before->second : queue::Measured{}, latest)) {
      as_planned = false;
    } else if (!as_planned && has_aged(schedule, *job, run, now)) {
      as_planned = true;
    }
  }
  for (auto& [job, tasks] : measured) {
    if (jobs_.queue().find(job) != nullptr) jobs_.set_measured(job, std::move(tasks));
  }
  if (as_planned) planning_.tasks_progressed(*as_planned);
}

queue::Measured TaskMonitor::measure(Attempt& attempt, const queue::QueuedJob& job,
                                     const queue::Evictions& speeds) {
  const std::string& node = attempt.nodes.front();
  const std::optional<double> speed = speeds.speed_on(node);
  if (speed && attempt.planned_speed == 0) attempt.planned_speed = *speed;
  ProgressMeter& meter = meters_.try_emplace(attempt.id, std::max(attempt.opened, started_)).first->second;
  meter.update(attempt, clock_.monotonic(), speeds.load_factor_on(node),
               planned_cpu_share(*planning_.schedule(), job, attempt.task));
  queue::Measured measured = meter.measured();
  if (attempt.latest.frozen) measured.frozen_until = end_of_pause(pool_.registry().find(node), jobs_.now());
  return measured;
}

}  // namespace blomers::service
