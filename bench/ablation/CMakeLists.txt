blomers_benchmark(ablation
  blomers::arguments blomers::general_search blomers::planner blomers::verifier blomers::workload)
