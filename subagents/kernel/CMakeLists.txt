blomers_library(kernel PUBLIC blomers::polling)
