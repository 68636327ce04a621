blomers_library(access PUBLIC blomers::scheduler_db PRIVATE blomers::process blomers::wire_access)
