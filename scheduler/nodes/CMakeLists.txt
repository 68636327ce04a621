blomers_add_all_folders()
blomers_library(nodes
  PUBLIC blomers::capacity_forecast blomers::run_times blomers::scheduler_db
  PRIVATE blomers::flat_reports blomers::report_formats)
