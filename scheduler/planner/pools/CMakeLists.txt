blomers_library(pools HOT PUBLIC blomers::builder blomers::memetic PRIVATE blomers::bound)
