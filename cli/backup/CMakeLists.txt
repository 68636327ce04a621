blomers_library(cli_backup
  PUBLIC blomers::scheduler_db
  PRIVATE blomers::history blomers::process blomers::wire_access)
