blomers_library(estimates PUBLIC blomers::queue_state blomers::run_times)
