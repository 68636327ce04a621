blomers_library(forecast HOT PUBLIC blomers::core)
