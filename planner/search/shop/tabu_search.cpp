#include "planner/search/shop/tabu_search.hpp"

#include <limits>

namespace blomers::planner::shop {
namespace {

constexpr std::size_t tabu_slots = 1 << 14;
constexpr Index most_machines_tried = 8;
constexpr Ticks no_estimate = std::numeric_limits<Ticks>::max();

}  // namespace

TabuSearch::TabuSearch(const ShopInstance& instance) : instance_(instance), graph_(instance) {}

void TabuSearch::improve(Sequence& sequence, int depth, Random& random, WorkBudget& budget) {
  random_ = random.fork();
  order_tabu_until_.assign(tabu_slots, 0);
  choice_tabu_until_.assign(instance_.ticks.size(), 0);
  graph_.load(sequence);
  int last_gain = 0;
  for (iteration_ = 0; iteration_ - last_gain < depth && budget.spend(steps_); ++iteration_) {
    steps_ = instance_.task_count();
    const Move move = choose_move();
    if (move.task == model::none) break;
    forbid_undoing(move);
    graph_.apply(move);
    if (graph_.length() >= horizon_ticks) continue;
    graph_.tighten();
    last_gain = iteration_;
    graph_.store(sequence);
  }
}

Move TabuSearch::choose_move() {
  chosen_estimate_ = no_estimate;
  fallback_ = {};
  ties_ = tabu_moves_ = 0;
  graph_.trace_critical_path(path_, random_);
  for (std::ptrdiff_t last = 0, first = 0; last < std::ssize(path_); last = ++first) {
    while (first + 1 < std::ssize(path_) && graph_[path_[first]].on_machine[before] == path_[first + 1])
      ++first;
    const std::ptrdiff_t size = first - last + 1;
    if (size >= 2) consider_first_inwards<after>({&path_[first], -1, size});
    if (size <= 2) continue;
    consider_inner_to_end<after>({&path_[first], -1, size});
    consider_first_inwards<before>({&path_[last], 1, size});
    consider_inner_to_end<before>({&path_[last], 1, size});
  }
  if (std::ssize(instance_.ticks) > instance_.task_count()) {
    for (const Index task : path_) consider_other_machines(task);
  }
  return ties_ > 0 ? chosen_ : fallback_;
}

/// The estimate is the longest path through the tasks that change places. Each one extends the one
/// before it, so that a whole block costs its length and not the square of it.
template <Side side>
void TabuSearch::consider_first_inwards(Block block) {
  constexpr Side back = opposite(side);
  const Index task = block[0];
  const bool at_edge = graph_.at_edge<back>(task);
  const Ticks own_head = graph_.precedence_reach<back>(task);
  const Ticks own_tail = graph_.precedence_reach<side>(task);
  Ticks end = graph_.machine_reach<back>(task);
  Ticks leaving_early = 0;
  for (std::ptrdiff_t i = 1; i < block.size && !graph_.may_lead_to<side>(task, block[i]); ++i) {
    const Index passed = block[i];
    end = std::max(end, graph_.precedence_reach<back>(passed)) + graph_[passed].time;
    leaving_early = std::max(leaving_early, end + graph_.precedence_reach<side>(passed));
    // At the edge of the plan, only a change of the block's other end can shorten the path.
    if (at_edge && i + 1 < block.size) continue;
    const Ticks through =
        std::max(end, own_head) + graph_[task].time + std::max(own_tail, graph_.machine_reach<side>(passed));
    consider({task, graph_.choice_of(task), passed, side}, std::max(leaving_early, through));
  }
}

template <Side side>
void TabuSearch::consider_inner_to_end(Block block) {
  constexpr Side back = opposite(side);
  const Index last = block[block.size - 1];
  if (graph_.at_edge<side>(last)) return;
  const Ticks beyond = graph_.machine_reach<side>(last);
  // The longest paths over the passed tasks: from the first of them or entering by precedence, and
  // to the moved task or leaving by precedence.
  Ticks first_to_moved = 0;
  Ticks first_leaving = 0;
  Ticks entering_to_moved = 0;
  Ticks entering_leaving = 0;
  for (std::ptrdiff_t i = block.size - 2; i > 0; --i) {
    const Index passed = block[i + 1];
    const Ticks entry = graph_.precedence_reach<back>(passed);
    first_to_moved += graph_[passed].time;
    first_leaving = std::max(first_leaving, graph_.precedence_reach<side>(passed)) + graph_[passed].time;
    entering_to_moved = std::max(entering_to_moved, entry + first_to_moved);
    entering_leaving = std::max(entering_leaving, entry + first_leaving);
    const Index task = block[i];
    if (graph_.may_lead_to<side>(task, last)) continue;
    const Ticks free_at = graph_.machine_reach<back>(task);
    const Ticks head =
        std::max({free_at + first_to_moved, entering_to_moved, graph_.precedence_reach<back>(task)});
    const Ticks through = head + graph_[task].time + std::max(beyond, graph_.precedence_reach<side>(task));
    consider({task, graph_.choice_of(task), last, side},
             std::max({through, entering_leaving, free_at + first_leaving}));
  }
}

void TabuSearch::consider_other_machines(Index task) {
  const Index count = instance_.choices.count(task);
  for (Index i = 0; i < std::min(count, most_machines_tried); ++i) {
    const Index choice =
        instance_.choices.first[task] + (count > most_machines_tried ? random_.below(count) : i);
    if (choice != graph_.choice_of(task)) consider_best_position(task, choice);
  }
}

void TabuSearch::consider_best_position(Index task, Index choice) {
  const Ticks head = graph_.precedence_reach<before>(task);
  const Ticks tail = graph_.precedence_reach<after>(task);
  const Ticks time = instance_.ticks[choice];
  // Of two moves that are about as good, the one that saves work wins.
  const Ticks extra = (time - graph_[task].time) / 64;
  if (head + time + tail + extra > chosen_estimate_) return;
  Move move{task, choice};
  Ticks least = no_estimate;
  Index anchor = graph_.ring_of(instance_.choices.all[choice].machine);
  for (;; ++steps_) {
    const Index next = graph_[anchor].on_machine[after];
    // A place after `next` is as good if that ends before the task could start anyway.
    if (!graph_.is_task(next) ||
        (graph_[next].reach[before] > head && !graph_.may_lead_to<before>(task, next))) {
      const Ticks estimate =
          std::max(head, graph_[anchor].reach[before]) + time + std::max(tail, graph_[next].reach[after]);
      if (estimate < least) move.anchor = anchor;
      least = std::min(least, estimate);
      if (graph_[next].reach[after] <= tail) break;
    }
    if (graph_.may_lead_to<after>(task, next)) break;
    anchor = next;
  }
  const Ticks left_behind = graph_.machine_reach<before>(task) + graph_.machine_reach<after>(task);
  if (least != no_estimate) consider(move, std::max(least, left_behind) + extra);
}

inline void TabuSearch::consider(const Move& move, Ticks estimate) {
  if (estimate > chosen_estimate_) return;
  if (estimate >= horizon_ticks && is_tabu(move)) {
    if (ties_ == 0 && random_.below(++tabu_moves_) == 0) fallback_ = move;
    return;
  }
  if (estimate < chosen_estimate_) ties_ = 0;
  chosen_estimate_ = estimate;
  if (random_.below(++ties_) == 0) chosen_ = move;
}

/// The slot for "`task` goes past `passed` to that side", the same as for the other going the other way.
std::size_t TabuSearch::slot_of(Index task, Index passed, Side side) {
  const auto [early, late] = side == after ? std::pair(passed, task) : std::pair(task, passed);
  return (static_cast<std::size_t>(early) * 10'127 + late) % tabu_slots;
}

bool TabuSearch::is_tabu(const Move& move) const {
  if (move.choice != graph_.choice_of(move.task)) return choice_tabu_until_[move.choice] > iteration_;
  for (Index passed = move.task; passed != move.anchor;) {
    passed = graph_[passed].on_machine[move.side];
    if (order_tabu_until_[slot_of(move.task, passed, move.side)] > iteration_) return true;
  }
  return false;
}

void TabuSearch::forbid_undoing(const Move& move) {
  if (move.choice != graph_.choice_of(move.task)) {
    choice_tabu_until_[graph_.choice_of(move.task)] = iteration_ + random_.between(3, 10);
    return;
  }
  const int until = iteration_ + random_.between(5, 12);
  for (Index passed = move.task; passed != move.anchor;) {
    passed = graph_[passed].on_machine[move.side];
    order_tabu_until_[slot_of(move.task, passed, opposite(move.side))] = until;
  }
}

}  // namespace blomers::planner::shop
