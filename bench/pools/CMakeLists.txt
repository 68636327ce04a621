blomers_benchmark(pools blomers::planner blomers::arguments blomers::pools blomers::verifier blomers::workload)
