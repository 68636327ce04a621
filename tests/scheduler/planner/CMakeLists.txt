blomers_tests(planner blomers::planner blomers::baselines blomers::verifier)
