// Tabu search on a critical path: moves within its blocks (N7), and to other machines.
#pragma once

#include "planner/genetic/work_budget.hpp"
#include "planner/search/shop/graph.hpp"

namespace blomers::planner::shop {

class TabuSearch {
 public:
  explicit TabuSearch(const ShopInstance& instance);

  /// Leaves the best sequence that it met, once `depth` moves in a row have found no better.
  void improve(Sequence& sequence, int depth, Random& random, WorkBudget& budget);

 private:
  /// Tasks that follow each other on one machine and on the critical path, seen from one end.
  struct Block {
    const Index* first;
    std::ptrdiff_t step;
    std::ptrdiff_t size;

    Index operator[](std::ptrdiff_t i) const { return first[i * step]; }
  };

  Move choose_move();
  template <Side side>
  void consider_first_inwards(Block block);
  template <Side side>
  void consider_inner_to_end(Block block);
  void consider_other_machines(Index task);
  void consider_best_position(Index task, Index choice);
  void consider(const Move& move, Ticks estimate);

  bool is_tabu(const Move& move) const;
  void forbid_undoing(const Move& move);
  static std::size_t slot_of(Index task, Index passed, Side side);

  const ShopInstance& instance_;
  Graph graph_;
  Random random_{0};
  std::vector<Index> path_;
  int iteration_ = 0;
  std::int64_t steps_ = 0;
  std::vector<int> order_tabu_until_;  ///< Hashed by pair of tasks; a clash only forbids a little more.
  std::vector<int> choice_tabu_until_;

  Move chosen_;
  Ticks chosen_estimate_ = 0;
  int ties_ = 0;
  Move fallback_;  ///< A random one, for when all are tabu.
  int tabu_moves_ = 0;
};

}  // namespace blomers::planner::shop
