blomers_library(cli_options
  PUBLIC blomers::arguments blomers::load blomers::simulation
  PRIVATE blomers::baselines blomers::cli_output blomers::formats blomers::planner blomers::verifier)
