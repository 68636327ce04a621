blomers_library(tasks
  PUBLIC blomers::engines
  PRIVATE blomers::kernel blomers::process blomers::task_variables)
