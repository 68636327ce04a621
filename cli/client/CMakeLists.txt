blomers_library(cli_client
  PUBLIC blomers::arguments blomers::guest_dispatch blomers::standalone
  PRIVATE blomers::explain blomers::import)
