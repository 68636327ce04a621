blomers_add_all_folders()
blomers_library(simulation
  PUBLIC blomers::capacity_forecast blomers::estimates blomers::workloads
  PRIVATE blomers::baselines blomers::queue_state blomers::xml)
