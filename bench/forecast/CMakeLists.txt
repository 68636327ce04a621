add_subdirectory(cases)
blomers_benchmark(forecast blomers::forecast_cases)
