blomers_benchmark(owner blomers::core)
