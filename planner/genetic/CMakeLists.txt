blomers_library(genetic HOT PUBLIC blomers::model)
