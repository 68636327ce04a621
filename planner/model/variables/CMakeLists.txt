blomers_library(task_variables PRIVATE blomers::core)
