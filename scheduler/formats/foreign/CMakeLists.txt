blomers_library(foreign PUBLIC blomers::formats)
