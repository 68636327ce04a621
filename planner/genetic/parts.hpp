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
  bool prices = true;               ///< Those of the linear relaxation, for independent tasks.
  bool vector_instructions = true;  ///< They change the speed, never the plan.
  // Of the general search:
  bool squeezing = true;
  bool shoving = true;
  bool parting = true;
  bool weighting = true;
  bool climbing = true;
};

}  // namespace blomers::planner
