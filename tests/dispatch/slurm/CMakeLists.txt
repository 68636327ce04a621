blomers_tests(slurm blomers::slurm_engine)
