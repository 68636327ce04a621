blomers_add_all_folders()
blomers_library(cli_client
  PUBLIC blomers::arguments blomers::delegation_dispatch blomers::slurm blomers::standalone
  PRIVATE blomers::explain blomers::htcondor blomers::import blomers::process blomers::ssh_engine
    blomers::task_variables blomers::wire_access)
