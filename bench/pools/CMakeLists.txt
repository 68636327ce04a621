blomers_benchmark(pools
  blomers::arguments blomers::general_search blomers::planner blomers::verifier blomers::workload)
