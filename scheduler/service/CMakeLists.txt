blomers_library(service
  PUBLIC blomers::alerts blomers::federation blomers::prediction blomers::usage
  PRIVATE blomers::baselines blomers::formats blomers::report_formats)
blomers_program(blomers-scheduler blomers::service blomers::notifiers blomers::arguments)
