blomers_library(slurm_engine PUBLIC blomers::engine PRIVATE blomers::shell)
