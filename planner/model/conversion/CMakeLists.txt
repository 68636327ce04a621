blomers_library(problem_conversion HOT PUBLIC blomers::model)
