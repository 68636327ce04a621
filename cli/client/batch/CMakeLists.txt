blomers_library(cli_batch
  PUBLIC blomers::cli_client
  PRIVATE blomers::formats blomers::process blomers::ssh_engine blomers::task_variables)
