blomers_library(queue PUBLIC blomers::orders PRIVATE blomers::planner blomers::baselines blomers::verifier)
