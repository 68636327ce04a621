blomers_library(usage PUBLIC blomers::execution PRIVATE blomers::estimates)
