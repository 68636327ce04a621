blomers_library(plan_formats HOT
  PUBLIC blomers::problem_conversion
  PRIVATE blomers::formats blomers::report_formats blomers::xml)
