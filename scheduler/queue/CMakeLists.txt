blomers_add_all_folders()
blomers_library(queue
  PUBLIC blomers::journal blomers::nodes blomers::queue_state blomers::settings
  PRIVATE blomers::coarse_plan blomers::explain blomers::formats blomers::genetic blomers::slurm
    blomers::task_variables)
