blomers_library(delegation_dispatch
  PUBLIC blomers::dispatcher blomers::negotiation
  PRIVATE blomers::formats blomers::ssh_engine)
