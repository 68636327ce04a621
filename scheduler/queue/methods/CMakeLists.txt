blomers_library(queue_methods
  PUBLIC blomers::execution blomers::explain
  PRIVATE blomers::baselines blomers::estimates blomers::formats blomers::plan_formats blomers::slurm)
