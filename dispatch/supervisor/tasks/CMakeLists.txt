blomers_library(tasks PUBLIC blomers::engines PRIVATE blomers::kernel)
