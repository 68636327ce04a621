#include "planner/search/reorder/forward_backward.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "planner/search/reorder/justifier.hpp"

namespace blomers::planner {
namespace {

constexpr int most_shifts = 6;

/// A move is given up after one pass that is late by this part of the target's end.
constexpr double hopeless_lateness = 0.05;

constexpr std::int64_t steps_per_task_and_pass = 20;

using List = std::vector<Index>;

class ForwardBackwardSearch {
 public:
  ForwardBackwardSearch(const Subproblem& part, Justifier& justifier, Time end, WorkBudget& budget)
      : part_(part), justifier_(justifier), budget_(budget), end_(end), is_neighbour_(part.size()) {
    justifier_.set_target_end(end);
    lists_[forward].resize(part.size());
    std::iota(lists_[forward].begin(), lists_[forward].end(), 0);
    pass(forward, lists_[forward], lists_[backward]);
  }

  /// The starts of the last plan that was kept, if any.
  std::vector<Time> run(int depth, Random& random) {
    try_list(backward, lists_[backward], never);
    for (int failures = 0; failures < depth && !budget_.exhausted(); ++failures) {
      const Direction direction = random.chance(0.5) ? forward : backward;
      shifted_ = lists_[direction];
      for (int count = random.between(1, most_shifts); count > 0; --count) shift(random);
      if (try_list(direction, shifted_, hopeless_lateness * end_)) failures = 0;
    }
    return starts_;
  }

 private:
  Time pass(Direction direction, const List& list, List& opposite_list) {
    budget_.spend(steps_per_task_and_pass * part_.size());
    const Time lateness = justifier_.pack(direction, list);
    justifier_.list_by_end(list, opposite_list);
    return lateness;
  }

  /// Moves a task to a random place between its predecessors and its successors.
  void shift(Random& random) {
    const auto place = shifted_.begin() + random.below(part_.size());
    const Index task = *place;
    const auto mark = [&](char value) {
      for (const auto& side : part_.neighbours) {
        for (const Index other : side[task]) is_neighbour_[other] = value;
      }
    };
    const auto stops = [&](Index other) { return is_neighbour_[other] != 0; };
    mark(1);
    const auto first = std::find_if(std::reverse_iterator(place), shifted_.rend(), stops).base();
    const auto last = std::find_if(place, shifted_.end(), stops);
    mark(0);
    const auto goal = first + random.below(last - first);
    goal < place ? std::rotate(goal, place, place + 1) : std::rotate(place, place + 1, goal + 1);
  }

  /// Packs in turn both ways, the last time forwards. Returns whether the target ends sooner.
  bool try_list(Direction direction, const List& list, Time most_lateness) {
    budget_.spend(steps_per_task_and_pass * part_.size());
    if (justifier_.pack(direction, list, most_lateness) > most_lateness) return false;
    justifier_.list_by_end(list, trial_[direction == forward ? backward : forward]);
    if (direction == forward) pass(backward, trial_[backward], trial_[forward]);
    const Time lateness = pass(forward, trial_[forward], trial_[backward]);
    if (lateness > Justifier::least_gain) return false;
    const Time end = justifier_.target_end();
    const bool gained = end < end_ - Justifier::least_gain;
    std::swap(lists_, trial_);
    starts_ = justifier_.starts();
    if (gained) justifier_.set_target_end(end_ = end);
    return gained;
  }

  const Subproblem& part_;
  Justifier& justifier_;
  WorkBudget& budget_;
  Time end_;
  std::array<List, 2> lists_;  ///< by direction
  std::array<List, 2> trial_;
  List shifted_;
  std::vector<char> is_neighbour_;
  std::vector<Time> starts_;
};

}  // namespace

std::optional<model::Plan> search_forward_backward(const Instance& instance, Bookings& vacant,
                                                   const model::Plan& plan, const Target& target,
                                                   bool ignores_nodes, int depth, Random& random,
                                                   WorkBudget& budget) {
  const std::optional<Subproblem> part =
      make_subproblem(instance, plan, target, std::vector<char>(instance.task_count(), 1));
  if (!part) return std::nullopt;
  Justifier justifier(instance, vacant, plan, *part, ignores_nodes);
  const std::vector<Time> starts =
      ForwardBackwardSearch(*part, justifier, target.end, budget).run(depth, random);
  if (starts.empty()) return std::nullopt;
  model::Plan result = plan;
  move_tasks(part->tasks, starts, result);
  return result;
}

}  // namespace blomers::planner
