blomers_add_all_folders()
blomers_program(blomers blomers::cli_commands blomers::cli_slurm blomers::supervisor)
