blomers_library(cli_client
  PUBLIC blomers::arguments blomers::delegation_dispatch blomers::slurm blomers::standalone
  PRIVATE blomers::explain blomers::htcondor blomers::import blomers::ssh_engine)
