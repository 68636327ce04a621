blomers_library(cli_commands
  PUBLIC blomers::cli_client
  PRIVATE blomers::baselines blomers::cli_backup blomers::cli_batch blomers::cli_options blomers::cli_output blomers::doctor
    blomers::explain blomers::plan_formats blomers::process blomers::report_formats blomers::settings
    blomers::ssh_engine)
