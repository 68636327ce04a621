blomers_library(watch PUBLIC blomers::kernel)
