blomers_add_all_folders()
blomers_library(simulation
  PUBLIC blomers::capacity_forecast blomers::estimates blomers::queue_state blomers::run_times blomers::workloads
  PRIVATE blomers::baselines blomers::xml)
