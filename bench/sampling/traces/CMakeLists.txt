blomers_library(traces PUBLIC blomers::polling)
