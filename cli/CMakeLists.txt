blomers_add_all_folders()
blomers_program(blomers blomers::cli_admin blomers::cli_commands blomers::slurm_commands blomers::supervisor)
