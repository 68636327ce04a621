blomers_library(load PUBLIC blomers::wire PRIVATE blomers::memory)
