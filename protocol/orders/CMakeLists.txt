blomers_library(orders PUBLIC blomers::model PRIVATE blomers::slurm)
