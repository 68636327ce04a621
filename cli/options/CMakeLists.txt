blomers_library(cli_options
  PUBLIC blomers::cli_client blomers::import blomers::load blomers::simulation
  PRIVATE blomers::baselines blomers::cli_output blomers::planner blomers::pool_formats blomers::verifier)
