blomers_library(import_workflow PUBLIC blomers::formats blomers::slurm PRIVATE blomers::process)
