blomers_library(history PUBLIC blomers::reports blomers::sqlite PRIVATE blomers::process)
