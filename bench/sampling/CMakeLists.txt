add_subdirectory(traces)
blomers_benchmark(sampling blomers::polling blomers::traces)
