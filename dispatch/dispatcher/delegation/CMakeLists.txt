blomers_library(delegation_dispatch
  PUBLIC blomers::dispatcher blomers::federation_protocol
  PRIVATE blomers::formats blomers::ssh_engine)
