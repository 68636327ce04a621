blomers_library(queue_state
  PUBLIC blomers::online blomers::orders
  PRIVATE blomers::baselines blomers::planner blomers::verifier)
