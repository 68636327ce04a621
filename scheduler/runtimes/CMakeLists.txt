blomers_library(runtimes HOT PUBLIC blomers::core)
