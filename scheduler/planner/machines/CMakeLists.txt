blomers_library(machines HOT PUBLIC blomers::memetic)
