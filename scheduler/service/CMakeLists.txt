blomers_library(service
  PUBLIC blomers::alerts blomers::execution_methods blomers::federation blomers::history_copy
    blomers::node_methods blomers::pairing blomers::prediction blomers::queue_methods blomers::usage
  PRIVATE blomers::baselines blomers::formats blomers::pool_formats blomers::process)
blomers_program(blomers-scheduler blomers::service blomers::notifiers blomers::process blomers::standby blomers::scheduler_mib blomers::arguments)
