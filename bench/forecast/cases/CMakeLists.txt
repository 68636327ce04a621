blomers_library(forecast_cases HOT PUBLIC blomers::forecast blomers::workloads PRIVATE blomers::run_times)
