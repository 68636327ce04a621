blomers_library(model PUBLIC blomers::core)
