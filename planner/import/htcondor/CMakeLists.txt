blomers_library(htcondor PUBLIC blomers::import_workflow PRIVATE blomers::process blomers::task_variables)
