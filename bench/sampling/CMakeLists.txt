add_subdirectory(traces)
blomers_benchmark(sampling blomers::traces)
