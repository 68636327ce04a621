blomers_add_all_folders()
blomers_library(dispatcher
  PUBLIC blomers::engines blomers::wire
  PRIVATE blomers::formats blomers::local_engine blomers::records blomers::slurm_engine blomers::ssh_engine)
