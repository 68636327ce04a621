blomers_library(delegation_dispatch
  PUBLIC blomers::dispatcher blomers::federation_protocol
  PRIVATE blomers::formats blomers::process blomers::ssh_engine)
