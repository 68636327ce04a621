blomers_library(queue_state
  PUBLIC blomers::orders
  PRIVATE blomers::baselines blomers::planner blomers::verifier)
