blomers_library(records PUBLIC blomers::engines)
