#include "planner/baselines/heuristics.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace blomers::planner::baselines {
namespace {

/// A task whose nodes close for good before its turn takes an earlier gap, since a plan leaves out
/// only what has no room.
Slot soonest_start(ListScheduler& scheduler, Index task, Time not_before) {
  const PlacementRule by_start{.duration_weight = 0, .cores = scheduler.instance().least_cores(task)};
  const Slot slot = scheduler.builder().best(task, by_start, not_before);
  return slot.placed() ? slot : scheduler.builder().best(task);
}

void begin_queue(ListScheduler& scheduler) {
  scheduler.begin([&scheduler](Index task) { return scheduler.builder().ready(task); });
}

class Backfilling {
 public:
  explicit Backfilling(ListScheduler& scheduler)
      : scheduler_(scheduler),
        problem_(scheduler.instance().problem()),
        has_transfers_(
            std::ranges::any_of(problem_.gates, [](const auto& gate) { return !gate.bytes.empty(); })),
        refusals_(problem_.shapes.size()) {}

  void run() {
    begin_queue(scheduler_);
    for (const auto& [arrival, task] : scheduler_.queue()) candidates_.emplace(arrival, arrival, task);
    while (scheduler_.should_continue()) {
      const Slot reservation = soonest_start(scheduler_, scheduler_.first(), now_);
      place(scheduler_.first(), reservation);
      if (reservation.placed() && reservation.start > now_) fill_until(reservation.start);
    }
  }

 private:
  /// A time before which the task cannot start, its arrival, and the task.
  using Candidate = std::tuple<Time, Time, Index>;

  /// Tasks of this shape that are at least so long cannot start before `start`.
  struct Refusal {
    Time estimate = never;
    Time start = 0;
  };

  void place(Index task, const Slot& slot) {
    for (const Index joined : scheduler_.place(task, slot)) {
      const Time arrival = scheduler_.builder().ready(joined);
      candidates_.emplace(arrival, arrival, joined);
    }
  }

  /// Free slots only get scarcer, so a candidate whose time is still right is the next to start.
  void fill_until(Time reserved) {
    while (!candidates_.empty() && std::get<0>(candidates_.top()) < reserved && scheduler_.has_time(20)) {
      const auto [earliest, arrival, task] = candidates_.top();
      candidates_.pop();
      if (!scheduler_.is_queued(task)) continue;
      const model::Problem::Task& entry = problem_.tasks[task];
      Refusal& refusal = refusals_[entry.shape];
      const bool comparable = entry.durations == none && !has_transfers_;
      if (comparable && refusal.start >= reserved && entry.estimate >= refusal.estimate) {
        candidates_.emplace(refusal.start, arrival, task);
        continue;
      }
      const Slot slot = soonest_start(scheduler_, task, now_);
      if (!slot.placed() || slot.start <= earliest) {
        place(task, slot);
        continue;
      }
      if (comparable && arrival <= now_ && slot.start >= reserved) refusal = {entry.estimate, slot.start};
      candidates_.emplace(slot.start, arrival, task);
    }
    now_ = reserved;
  }

  ListScheduler& scheduler_;
  const model::Problem& problem_;
  bool has_transfers_;
  std::vector<Refusal> refusals_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates_;
  Time now_ = 0;
};

}  // namespace

model::Plan first_come_first_served(ListScheduler& scheduler) {
  Time now = 0;
  for (begin_queue(scheduler); scheduler.should_continue();) {
    const Slot slot = soonest_start(scheduler, scheduler.first(), now);
    if (slot.placed()) now = std::max(now, slot.start);
    scheduler.place(scheduler.first(), slot);
  }
  return scheduler.finish();
}

model::Plan easy_backfilling(ListScheduler& scheduler) {
  Backfilling(scheduler).run();
  return scheduler.finish();
}

}  // namespace blomers::planner::baselines
