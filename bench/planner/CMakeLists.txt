blomers_benchmark(planner
  blomers::arguments blomers::baselines blomers::formats blomers::planner blomers::verifier
    blomers::workload)
