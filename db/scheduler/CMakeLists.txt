blomers_library(scheduler_db PUBLIC blomers::sqlite)
