blomers_library(queue_queries
  PUBLIC blomers::execution blomers::explain
  PRIVATE blomers::estimates blomers::formats blomers::report_formats blomers::slurm)
