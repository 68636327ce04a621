blomers_library(guest_dispatch
  PUBLIC blomers::dispatcher blomers::negotiation
  PRIVATE blomers::formats blomers::ssh_engine)
