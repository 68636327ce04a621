blomers_library(execution PUBLIC blomers::queue PRIVATE blomers::estimates blomers::formats)
