blomers_library(slurm_engine PUBLIC blomers::engines PRIVATE blomers::shell)
