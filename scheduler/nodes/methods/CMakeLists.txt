blomers_library(node_methods
  PUBLIC blomers::access blomers::nodes
  PRIVATE blomers::history_copy blomers::process)
