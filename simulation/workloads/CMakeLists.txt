blomers_library(workloads PUBLIC blomers::model)
