blomers_library(slurm PUBLIC blomers::model PRIVATE blomers::formats)
