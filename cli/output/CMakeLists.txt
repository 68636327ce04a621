blomers_library(cli_output PUBLIC blomers::cli_client PRIVATE blomers::baselines blomers::plan_formats)
