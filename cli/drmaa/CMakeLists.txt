blomers_add_all_folders()
blomers_library(cli_drmaa
  PUBLIC blomers::cli_batch blomers::drmaa_protocol
  PRIVATE blomers::cli_options blomers::cli_slurm blomers::process blomers::wire_access)
