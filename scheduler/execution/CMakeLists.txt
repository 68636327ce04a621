blomers_library(execution PUBLIC blomers::queue)
