blomers_library(kernel PUBLIC blomers::core blomers::polling)
