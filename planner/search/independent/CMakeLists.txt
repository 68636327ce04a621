blomers_library(independent HOT PUBLIC blomers::machines)
