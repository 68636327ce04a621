blomers_library(pool_formats HOT PUBLIC blomers::problem_conversion PRIVATE blomers::formats)
