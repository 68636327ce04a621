blomers_library(nodes PUBLIC blomers::access blomers::capacity_forecast blomers::run_times)
