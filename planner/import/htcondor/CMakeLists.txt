blomers_library(htcondor PUBLIC blomers::import_workflow)
