blomers_library(capacity_forecast PUBLIC blomers::forecast blomers::model PRIVATE blomers::problem_conversion)
