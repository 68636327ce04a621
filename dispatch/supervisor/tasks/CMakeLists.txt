blomers_library(tasks PUBLIC blomers::engines)
