#include "planner/baselines/heuristics.hpp"

#include <algorithm>

namespace blomers::planner::baselines {
namespace {

using model::Algorithm;

class Batch {
 public:
  Batch(ListScheduler& scheduler, Algorithm algorithm)
      : scheduler_(scheduler),
        problem_(scheduler.instance().problem()),
        algorithm_(algorithm),
        by_site_(algorithm == Algorithm::xsufferage && problem_.site_count > 1),
        changed_at_(problem_.nodes.size(), 0) {}

  void run() {
    scheduler_.begin([](Index task) { return task; });
    for (const auto& [key, task] : scheduler_.queue()) ready_.push_back({task});
    while (scheduler_.should_continue() && update_ready_tasks()) {
      const auto chosen = std::ranges::max_element(
          ready_, {}, [](const ReadyTask& ready) { return std::pair(ready.urgency, -ready.task); });
      const Index task = chosen->task;
      const Slot slot = chosen->best.node == none ? scheduler_.builder().best(task)
                                                  : scheduler_.builder().earliest(task, chosen->best.node);
      kept_ends_ -= chosen->ends.size();
      std::swap(*chosen, ready_.back());
      ready_.pop_back();
      for (const Index joined : scheduler_.place(task, slot)) ready_.push_back({joined});
      ++step_;
      if (slot.placed()) changed_at_[slot.node] = step_;
      for (const Index node : slot.other_nodes) changed_at_[node] = step_;
    }
  }

 private:
  static constexpr std::size_t most_kept_ends = 8'000'000;

  /// When a task would end on a node, as of some step. It can only have got later since.
  struct End {
    Time time = never;
    Index node = none;
    int step = -1;

    friend bool operator>(const End& a, const End& b) {
      return std::pair(a.time, a.node) > std::pair(b.time, b.node);
    }
  };

  struct ReadyTask {
    Index task = 0;
    double urgency = 0;
    End best;
    End second;
    std::vector<End> ends;  ///< A heap, soonest first.
  };

  bool is_stale(const End& end, Index task) const {
    if (end.node == none) return false;
    return end.step < (problem_.shape_of(task).pool_demand.empty() ? changed_at_[end.node] : step_);
  }

  bool update_ready_tasks() {
    for (ReadyTask& ready : ready_) {
      if (ready.best.node != none && !is_stale(ready.best, ready.task) && !is_stale(ready.second, ready.task))
        continue;
      if (problem_.shape_of(ready.task).node_count == 1) {
        find_ends(ready);
      } else {
        const Slot slot = scheduler_.builder().best(ready.task);
        ready.best.time = ready.second.time = slot.placed() ? slot.end : never;
      }
      ready.urgency = urgency(ready.best.time, ready.second.time);
      if (!scheduler_.has_time(20)) return false;
    }
    return scheduler_.has_time(std::ssize(ready_));
  }

  double urgency(Time best, Time second) const {
    if (best == never) return never;
    if (algorithm_ == Algorithm::min_min) return -best;
    return algorithm_ == Algorithm::max_min ? best : second - best;
  }

  void find_ends(ReadyTask& ready) {
    std::vector<End>& ends = ready.ends;
    if (ends.empty()) {
      for (const Index node : scheduler_.instance().hosts(ready.task)) {
        if (scheduler_.instance().large_enough(problem_.tasks[ready.task].shape, node))
          ends.push_back(end_on(ready.task, node));
      }
      std::make_heap(ends.begin(), ends.end(), std::greater<>());
      kept_ends_ += ends.size();
    }
    auto heap_end = ends.end();
    ready.best = soonest(ready, heap_end);
    if (algorithm_ == Algorithm::sufferage || algorithm_ == Algorithm::xsufferage) {
      do {
        if (heap_end != ends.begin()) std::pop_heap(ends.begin(), heap_end--, std::greater<>());
        ready.second = soonest(ready, heap_end);
      } while (by_site_ && ready.second.node != none && site_of(ready.second) == site_of(ready.best));
    }
    while (heap_end != ends.end()) std::push_heap(ends.begin(), ++heap_end, std::greater<>());
    if (kept_ends_ > most_kept_ends) kept_ends_ -= std::exchange(ends, {}).size();
  }

  /// Brings the top of the heap up to date.
  End soonest(ReadyTask& ready, std::vector<End>::iterator heap_end) {
    const auto top = ready.ends.begin();
    if (top == heap_end) return {};
    while (is_stale(*top, ready.task)) {
      std::pop_heap(top, heap_end, std::greater<>());
      heap_end[-1] = end_on(ready.task, heap_end[-1].node);
      std::push_heap(top, heap_end, std::greater<>());
    }
    return top->time == never ? End{} : *top;
  }

  End end_on(Index task, Index node) {
    const Slot slot = scheduler_.builder().earliest(task, node);
    return {slot.placed() ? slot.end : never, node, step_};
  }

  Index site_of(const End& end) const { return problem_.nodes[end.node].site; }

  ListScheduler& scheduler_;
  const model::Problem& problem_;
  Algorithm algorithm_;
  bool by_site_;
  std::vector<ReadyTask> ready_;
  std::vector<int> changed_at_;  ///< By node, the step.
  int step_ = 0;
  std::size_t kept_ends_ = 0;
};

}  // namespace

model::Plan batch(ListScheduler& scheduler, Algorithm algorithm) {
  Batch(scheduler, algorithm).run();
  return scheduler.finish();
}

}  // namespace blomers::planner::baselines
