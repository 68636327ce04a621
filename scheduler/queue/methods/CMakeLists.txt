blomers_library(queue_methods
  PUBLIC blomers::queue_queries
  PRIVATE blomers::baselines blomers::coarse_plan blomers::formats blomers::plan_formats)
