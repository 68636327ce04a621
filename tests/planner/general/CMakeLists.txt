blomers_tests(planner blomers::baselines blomers::general_search blomers::online blomers::planner blomers::verifier)
