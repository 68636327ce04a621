#include "scheduler/execution/task_monitor.hpp"

#include <algorithm>

#include "scheduler/prediction/capacity/estimates.hpp"

namespace blomers::service {
namespace {

constexpr Seconds review_period{1};

}  // namespace

TaskMonitor::TaskMonitor(wire::Executor& executor, PersistentQueue& jobs, Planning& planning,
                         nodes::LivePool& pool, Attempts& attempts, Dispatchers& dispatchers)
    : clock_(executor),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      attempts_(attempts),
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
  queue::Evictions evictions(jobs_.queue(), *planning_.schedule(), clock_.utc());
  bool making_room = false;
  for (auto& [id, attempt] : attempts_.all()) {
    const queue::QueuedJob* job = jobs_.queue().find(attempt.job);
    if (job == nullptr) continue;
    revise_end(attempt, *job, evictions.speed_on(attempt.nodes.front()));
    if (attempt.dispatcher.empty()) continue;
    making_room |= !attempt.stop_reason.empty();
    if (const auto move =
            evictions.move(*job, attempt.task, attempt.promised_end - attempt.given, attempt.planned_speed)) {
      jobs_.avoid_node(attempt.job, attempt.nodes.front(),
                       clock_.utc() + job->task(attempt.task)->execution.grace + Seconds{60});
      evict(*move);
      making_room = true;
    }
  }
  if (making_room) return;
  for (const queue::Eviction& eviction :
       evictions.preempt(std::bind_front(&Dispatchers::has_dispatcher, &dispatchers_)))
    evict(eviction);
}

void TaskMonitor::publish_own_use() {
  std::map<std::string, Bytes> held;
  for (const auto& [id, attempt] : attempts_.all()) {
    Bytes& memory = held[attempt.nodes.front()];
    memory = memory + attempt.latest.memory.value_or(Bytes{});
  }
  for (const auto& [node, memory] : held) attempts_.own_use().note_memory(node, memory, clock_.monotonic());
  for (const auto& [node, use] : attempts_.own_use().summarise(clock_.monotonic()))
    pool_.registry().set_own_use(node, use);
}

void TaskMonitor::revise_end(Attempt& attempt, const queue::QueuedJob& job, std::optional<double> speed) {
  const Timestamp now = clock_.utc();
  queue::Run run = job.runs().at(attempt.task);
  const Timestamp expected = run.end;
  if (speed && attempt.speed == 0) attempt.speed = attempt.planned_speed = *speed;
  if (speed && *speed != attempt.speed)
    run.end = now + (run.end - now) * (std::exchange(attempt.speed, *speed) / *speed);
  // The longer a task has overrun, the longer it is likely to go on.
  if (run.end <= now) {
    const Seconds learned =
        prediction::time_left(pool_.learner(), job.job(), *job.task(attempt.task), attempt.task,
                              attempt.cores, speed.value_or(1), now - run.start);
    run.end = now + std::max({review_period, (now - run.start) / 4, learned});
  }
  if (run.end == expected) return;
  jobs_.set_expected_end(attempt.job, attempt.task, run.end);
  planning_.tasks_progressed(false);
}

void TaskMonitor::evict(const queue::Eviction& eviction) {
  for (auto& [id, attempt] : attempts_.all()) {
    if (attempt.job == eviction.job && attempt.task == eviction.task) attempt.stop_reason = eviction.reason;
  }
  dispatchers_.dispatch();
}

}  // namespace blomers::service
