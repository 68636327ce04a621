blomers_tests(planner blomers::baselines blomers::general_search blomers::planner blomers::verifier)
