blomers_add_all_folders()
blomers_library(cli_commands
  PUBLIC blomers::cli_client
  PRIVATE blomers::baselines blomers::cli_batch blomers::cli_options blomers::cli_output blomers::explain
    blomers::plan_formats blomers::process blomers::ssh_engine blomers::wire_access)
