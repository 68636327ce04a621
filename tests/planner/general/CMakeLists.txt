blomers_tests(planner blomers::baselines blomers::planner blomers::verifier)
