blomers_library(cli_output
  PUBLIC blomers::cli_client blomers::problem_conversion
  PRIVATE blomers::baselines blomers::explain blomers::plan_formats)
