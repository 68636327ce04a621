blomers_library(slurm_commands PRIVATE blomers::cli_slurm blomers::import blomers::process)
