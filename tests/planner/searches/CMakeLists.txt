blomers_tests(searches
  blomers::baselines blomers::bound blomers::independent blomers::planner blomers::shop blomers::verifier)
