blomers_library(queue_methods
  PUBLIC blomers::queue_queries
  PRIVATE blomers::baselines blomers::estimates blomers::formats blomers::plan_formats blomers::slurm)
