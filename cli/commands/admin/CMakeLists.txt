blomers_library(cli_admin
  PUBLIC blomers::cli_client
  PRIVATE blomers::cli_backup blomers::cli_options blomers::cli_output blomers::doctor blomers::settings)
