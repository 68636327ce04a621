blomers_library(memetic HOT PUBLIC blomers::model)
