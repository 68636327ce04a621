blomers_library(records PUBLIC blomers::engines PRIVATE blomers::process)
