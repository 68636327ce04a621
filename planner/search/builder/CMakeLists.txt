blomers_library(builder HOT PUBLIC blomers::model)
