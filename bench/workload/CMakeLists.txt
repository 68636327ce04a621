blomers_library(workload PUBLIC blomers::model)
