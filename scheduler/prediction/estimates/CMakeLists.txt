blomers_library(estimates
  PUBLIC blomers::online blomers::queued_jobs blomers::run_times
  PRIVATE blomers::task_variables)
