blomers_library(plan_formats HOT
  PUBLIC blomers::model
  PRIVATE blomers::formats blomers::report_formats blomers::xml)
