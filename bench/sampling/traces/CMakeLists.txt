blomers_library(traces PUBLIC blomers::core PRIVATE blomers::polling)
