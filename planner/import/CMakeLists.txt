blomers_library(import PUBLIC blomers::formats)
