blomers_library(model HOT PUBLIC blomers::core)
