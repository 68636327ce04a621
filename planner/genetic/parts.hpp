// The parts of the search, which an ablation turns off one at a time.
#pragma once

namespace blomers::planner {

struct Parts {
  bool population = true;  ///< Without it, an island mutates and improves one individual.
  bool recombination = true;
  bool mutation = true;
  bool local_search = true;
  bool diversity = true;
  bool migration = true;
  bool special_searches = true;     ///< That for independent tasks.
  bool prices = true;               ///< Lagrangian multipliers, for independent tasks.
  bool vector_instructions = true;  ///< They change the speed, never the plan.
  // Of the general search:
  bool ruin_and_recreate = true;
  bool window_widening = true;
  bool slack_gathering = true;
  bool adaptive_weights = true;
  bool hill_climbing = true;
  bool critical_path = true;
  bool forward_backward = true;
};

}  // namespace blomers::planner
