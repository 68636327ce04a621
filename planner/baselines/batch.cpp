#include "planner/baselines/batch.hpp"

#include <algorithm>

namespace blomers::planner::baselines {
namespace {

using model::Algorithm;

class Batch {
 public:
  Batch(Draft& draft, Algorithm algorithm)
      : draft_(draft),
        problem_(draft.instance().problem()),
        algorithm_(algorithm),
        by_site_(algorithm == Algorithm::xsufferage && problem_.site_count > 1),
        changed_at_(problem_.nodes.size(), 0) {}

  void run() {
    draft_.begin([](Index task) { return task; });
    for (const auto& [key, task] : draft_.line()) prospects_.push_back({task});
    while (draft_.goes_on() && update_prospects()) {
      const auto chosen = std::ranges::max_element(prospects_, {}, [](const Prospect& prospect) {
        return std::pair(prospect.urgency, -prospect.task);
      });
      const Index task = chosen->task;
      const Slot slot = chosen->best.node == none ? draft_.builder().best(task)
                                                  : draft_.builder().earliest(task, chosen->best.node);
      kept_ends_ -= chosen->ends.size();
      std::swap(*chosen, prospects_.back());
      prospects_.pop_back();
      for (const Index joined : draft_.place(task, slot)) prospects_.push_back({joined});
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

  struct Prospect {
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

  bool update_prospects() {
    for (Prospect& prospect : prospects_) {
      if (prospect.best.node != none && !is_stale(prospect.best, prospect.task) &&
          !is_stale(prospect.second, prospect.task))
        continue;
      if (problem_.shape_of(prospect.task).node_count == 1) {
        find_ends(prospect);
      } else {
        const Slot slot = draft_.builder().best(prospect.task);
        prospect.best.time = prospect.second.time = slot.placed() ? slot.end : never;
      }
      prospect.urgency = urgency(prospect.best.time, prospect.second.time);
      if (!draft_.has_time(20)) return false;
    }
    return draft_.has_time(std::ssize(prospects_));
  }

  double urgency(Time best, Time second) const {
    if (best == never) return never;
    if (algorithm_ == Algorithm::min_min) return -best;
    return algorithm_ == Algorithm::max_min ? best : second - best;
  }

  void find_ends(Prospect& prospect) {
    std::vector<End>& ends = prospect.ends;
    if (ends.empty()) {
      for (const Index node : draft_.instance().hosts(prospect.task)) {
        if (draft_.instance().large_enough(problem_.tasks[prospect.task].shape, node))
          ends.push_back(end_on(prospect.task, node));
      }
      std::make_heap(ends.begin(), ends.end(), std::greater<>());
      kept_ends_ += ends.size();
    }
    auto heap_end = ends.end();
    prospect.best = soonest(prospect, heap_end);
    if (algorithm_ == Algorithm::sufferage || algorithm_ == Algorithm::xsufferage) {
      do {
        if (heap_end != ends.begin()) std::pop_heap(ends.begin(), heap_end--, std::greater<>());
        prospect.second = soonest(prospect, heap_end);
      } while (by_site_ && prospect.second.node != none &&
               site_of(prospect.second) == site_of(prospect.best));
    }
    while (heap_end != ends.end()) std::push_heap(ends.begin(), ++heap_end, std::greater<>());
    if (kept_ends_ > most_kept_ends) kept_ends_ -= std::exchange(ends, {}).size();
  }

  /// Brings the top of the heap up to date.
  End soonest(Prospect& prospect, std::vector<End>::iterator heap_end) {
    const auto top = prospect.ends.begin();
    if (top == heap_end) return {};
    while (is_stale(*top, prospect.task)) {
      std::pop_heap(top, heap_end, std::greater<>());
      heap_end[-1] = end_on(prospect.task, heap_end[-1].node);
      std::push_heap(top, heap_end, std::greater<>());
    }
    return top->time == never ? End{} : *top;
  }

  End end_on(Index task, Index node) {
    const Slot slot = draft_.builder().earliest(task, node);
    return {slot.placed() ? slot.end : never, node, step_};
  }

  Index site_of(const End& end) const { return problem_.nodes[end.node].site; }

  Draft& draft_;
  const model::Problem& problem_;
  Algorithm algorithm_;
  bool by_site_;
  std::vector<Prospect> prospects_;
  std::vector<int> changed_at_;  ///< By node, the step.
  int step_ = 0;
  std::size_t kept_ends_ = 0;
};

}  // namespace

model::Plan batch(Draft& draft, Algorithm algorithm) {
  Batch(draft, algorithm).run();
  return draft.finish();
}

}  // namespace blomers::planner::baselines
