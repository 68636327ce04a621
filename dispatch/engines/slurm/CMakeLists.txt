blomers_library(slurm_engine PUBLIC blomers::batch_engine PRIVATE blomers::shell)
