// Local search that presses every machine's load under a target, by short ejection chains.
#pragma once

#include "planner/search/independent/candidate_list.hpp"
#include "planner/search/independent/move_list.hpp"

namespace blomers::planner::independent {

/// The genome: by task, its choice.
using Assignment = std::vector<Index>;

std::vector<Time> loads_of(const Choices& choices, const Assignment& assignment);

/// It lowers the priced time of all tasks plus a fine for each machine over the target. A machine that
/// stays over it pays ever more, which drives the search out of each local optimum.
class EjectionSearch {
 public:
  /// `bound` is a makespan that cannot be beaten.
  EjectionSearch(const Choices& choices, const std::vector<double>& prices, Time bound, bool use_vectors);

  /// Leaves the assignment of least makespan that it met in `steps` steps.
  void improve(Assignment& assignment, const Offers& offers, int steps, Random& random, WorkBudget& effort);

 private:
  /// A task leaves the first machine, and may push a second task out of the one that it enters.
  struct Chain {
    float cost = -1e-9F;  ///< A gain that is less than rounding is none.
    std::optional<Exit> first;
    std::optional<Exit> second;
  };

  void load(const Assignment& assignment);
  void aim_below(Time makespan);
  Index choose_machine(Random& random) const;
  /// Has no first exit if none gains.
  Chain cheapest_chain(Index machine, Random& random, WorkBudget& effort);
  void take(const Exit& exit);
  void open_exits(Index task);
  void set_load(Index machine, Time load);
  void raise_fine(Index machine);
  void widen_exits(Index machine);

  const Choices& choices_;
  const std::vector<double>& prices_;
  Time bound_;
  Time least_gain_;
  bool use_vectors_;

  const Offers* offers_ = nullptr;
  std::vector<Index> rank_limits_;  ///< By machine, for the offers to its tasks.
  Assignment assignment_;
  std::vector<Time> loads_;
  Time target_ = 0;
  Time unit_ = 1;  ///< Of the times in `fines_` and `exits_`, which keeps them in the range of a float.
  std::vector<Index> overloaded_;
  Fines fines_;
  std::vector<float> base_rates_;
  std::vector<Exits> exits_;
  int raises_ = 0;
};

}  // namespace blomers::planner::independent
