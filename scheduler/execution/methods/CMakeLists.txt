blomers_library(execution_methods PUBLIC blomers::execution)
