blomers_add_all_folders()
blomers_library(dispatcher
  PUBLIC blomers::drmaa_engine blomers::slurm_engine blomers::wire
  PRIVATE blomers::formats blomers::htcondor blomers::import blomers::local_engine blomers::ssh_engine)
