blomers_library(plan_formats HOT PUBLIC blomers::model PRIVATE blomers::formats blomers::xml)
