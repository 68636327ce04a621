blomers_add_all_folders()
blomers_library(import
  PUBLIC blomers::import_workflow
  PRIVATE blomers::htcondor blomers::process blomers::task_variables)
