blomers_benchmark(planner
  blomers::arguments blomers::baselines blomers::formats blomers::planner blomers::pool_formats
    blomers::queue_state blomers::verifier blomers::workload)
