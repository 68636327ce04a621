blomers_library(queue_methods
  PUBLIC blomers::execution
  PRIVATE blomers::baselines blomers::explain blomers::formats blomers::plan_formats)
