blomers_library(queue PUBLIC blomers::model PRIVATE blomers::planner blomers::baselines blomers::verifier)
