blomers_library(cli_commands
  PUBLIC blomers::cli_client
  PRIVATE blomers::baselines blomers::cli_options blomers::cli_output blomers::doctor blomers::explain
    blomers::formats blomers::plan_formats blomers::report_formats blomers::settings blomers::ssh_engine)
