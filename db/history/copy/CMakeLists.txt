blomers_library(copy_store PUBLIC blomers::history)
