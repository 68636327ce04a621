#include "planner/baselines/queues.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace blomers::planner::baselines {
namespace {

/// A task whose nodes close for good before its turn takes an earlier gap, since a plan leaves out
/// only what has no room.
Slot soonest_start(Draft& draft, Index task, Time not_before) {
  const Greed by_start{.duration_weight = 0, .cores = draft.instance().least_cores(task)};
  const Slot slot = draft.builder().best(task, by_start, not_before);
  return slot.placed() ? slot : draft.builder().best(task);
}

void begin_queue(Draft& draft) {
  draft.begin([&draft](Index task) { return draft.builder().ready(task); });
}

class Backfilling {
 public:
  explicit Backfilling(Draft& draft)
      : draft_(draft),
        problem_(draft.instance().problem()),
        has_transfers_(
            std::ranges::any_of(problem_.gates, [](const auto& gate) { return !gate.bytes.empty(); })),
        refusals_(problem_.shapes.size()) {}

  void run() {
    begin_queue(draft_);
    for (const auto& [arrival, task] : draft_.line()) hopefuls_.emplace(arrival, arrival, task);
    while (draft_.goes_on()) {
      const Slot reservation = soonest_start(draft_, draft_.first(), now_);
      place(draft_.first(), reservation);
      if (reservation.placed() && reservation.start > now_) fill_until(reservation.start);
    }
  }

 private:
  /// A time before which the task cannot start, its arrival, and the task.
  using Hopeful = std::tuple<Time, Time, Index>;

  /// Tasks of this shape that are at least so long cannot start before `start`.
  struct Refusal {
    Time estimate = never;
    Time start = 0;
  };

  void place(Index task, const Slot& slot) {
    for (const Index joined : draft_.place(task, slot)) {
      const Time arrival = draft_.builder().ready(joined);
      hopefuls_.emplace(arrival, arrival, joined);
    }
  }

  /// Places only get scarcer, so a hopeful whose time is still right is the next to start.
  void fill_until(Time reserved) {
    while (!hopefuls_.empty() && std::get<0>(hopefuls_.top()) < reserved && draft_.has_time(20)) {
      const auto [hoped, arrival, task] = hopefuls_.top();
      hopefuls_.pop();
      if (!draft_.in_line(task)) continue;
      const model::Problem::Task& entry = problem_.tasks[task];
      Refusal& refusal = refusals_[entry.shape];
      const bool comparable = entry.durations == none && !has_transfers_;
      if (comparable && refusal.start >= reserved && entry.estimate >= refusal.estimate) {
        hopefuls_.emplace(refusal.start, arrival, task);
        continue;
      }
      const Slot slot = soonest_start(draft_, task, now_);
      if (!slot.placed() || slot.start <= hoped) {
        place(task, slot);
        continue;
      }
      if (comparable && arrival <= now_ && slot.start >= reserved) refusal = {entry.estimate, slot.start};
      hopefuls_.emplace(slot.start, arrival, task);
    }
    now_ = reserved;
  }

  Draft& draft_;
  const model::Problem& problem_;
  bool has_transfers_;
  std::vector<Refusal> refusals_;
  std::priority_queue<Hopeful, std::vector<Hopeful>, std::greater<>> hopefuls_;
  Time now_ = 0;
};

}  // namespace

model::Plan first_come_first_served(Draft& draft) {
  Time now = 0;
  for (begin_queue(draft); draft.goes_on();) {
    const Slot slot = soonest_start(draft, draft.first(), now);
    if (slot.placed()) now = std::max(now, slot.start);
    draft.place(draft.first(), slot);
  }
  return draft.finish();
}

model::Plan easy_backfilling(Draft& draft) {
  Backfilling(draft).run();
  return draft.finish();
}

}  // namespace blomers::planner::baselines
