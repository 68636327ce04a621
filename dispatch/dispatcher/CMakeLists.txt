blomers_add_all_folders()
blomers_library(dispatcher
  PUBLIC blomers::drmaa_engine blomers::slurm_engine blomers::wire
  PRIVATE blomers::htcondor blomers::import blomers::local_engine blomers::process blomers::ssh_engine
    blomers::task_variables)
