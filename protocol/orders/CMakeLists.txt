blomers_library(orders PUBLIC blomers::model PRIVATE blomers::process blomers::slurm blomers::task_variables)
