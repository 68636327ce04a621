blomers_benchmark(scale blomers::planner blomers::verifier blomers::workload)
