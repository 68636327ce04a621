// Local search that brings every machine's load under a target, by ejection chains of up to two moves.
#pragma once

#include "planner/search/independent/candidate_list.hpp"
#include "planner/search/independent/move_list.hpp"

namespace blomers::planner::independent {

/// The genome: by task, its choice.
using Assignment = std::vector<Index>;

std::vector<Time> loads_of(const Choices& choices, const Assignment& assignment);

/// Minimises the priced time of all tasks plus a penalty for each machine over the target. The penalty
/// of a machine that stays over it grows, which drives the search out of local optima.
class EjectionSearch {
 public:
  /// `bound` is a makespan that cannot be beaten.
  EjectionSearch(const Choices& choices, const std::vector<double>& prices, Time bound, bool use_vectors);

  /// Leaves the assignment of least makespan that it met in `steps` steps.
  void improve(Assignment& assignment, const CandidateList& candidates, int steps, Random& random,
               WorkBudget& budget);

 private:
  /// A task leaves the first machine, and may push a second task out of the one that it enters.
  struct Chain {
    float cost = -1e-9F;  ///< A gain that is less than rounding is none.
    std::optional<Move> first;
    std::optional<Move> second;
  };

  void load(const Assignment& assignment);
  void aim_below(Time makespan);
  Index choose_machine(Random& random) const;
  /// Has no first move if none gains.
  Chain cheapest_chain(Index machine, Random& random, WorkBudget& budget);
  void apply(const Move& move);
  void add_moves(Index task);
  void set_load(Index machine, Time load);
  void raise_penalty(Index machine);
  void widen_moves(Index machine);

  const Choices& choices_;
  const std::vector<double>& prices_;
  Time bound_;
  Time least_gain_;
  bool use_vectors_;

  const CandidateList* candidates_ = nullptr;
  std::vector<Index> rank_limits_;  ///< By machine, for its tasks' candidates.
  Assignment assignment_;
  std::vector<Time> loads_;
  Time target_ = 0;
  Time unit_ = 1;  ///< Of the times in `penalties_` and `moves_`, which keeps them in the range of a float.
  std::vector<Index> overloaded_;
  Penalties penalties_;
  std::vector<float> base_rates_;
  std::vector<MoveList> moves_;
  int raises_ = 0;
};

}  // namespace blomers::planner::independent
