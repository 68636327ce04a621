blomers_add_all_folders()
blomers_library(dispatch PUBLIC blomers::engine PRIVATE blomers::local_engine blomers::ssh_engine blomers::slurm_engine)
