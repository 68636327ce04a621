blomers_add_all_folders()
blomers_library(planner
  PUBLIC blomers::genetic
  PRIVATE blomers::baselines blomers::bound blomers::general_search blomers::independent)
