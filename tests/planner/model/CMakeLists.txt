blomers_tests(model
  blomers::explain blomers::formats blomers::planner blomers::pool_formats blomers::verifier)
