blomers_library(load PUBLIC blomers::net PRIVATE blomers::memory)
