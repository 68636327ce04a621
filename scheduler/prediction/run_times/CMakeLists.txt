blomers_library(run_times HOT PUBLIC blomers::core)
