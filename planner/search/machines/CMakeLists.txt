blomers_library(machines HOT PUBLIC blomers::genetic)
