blomers_add_all_folders()
blomers_library(queue_state
  PUBLIC blomers::online blomers::orders blomers::queued_jobs
  PRIVATE blomers::baselines blomers::planner blomers::verifier)
