blomers_library(cli_output
  PUBLIC blomers::cli_client
  PRIVATE blomers::baselines blomers::explain blomers::plan_formats)
