blomers_library(htcondor PUBLIC blomers::import_workflow PRIVATE blomers::task_variables)
