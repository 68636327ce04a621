blomers_library(federation_links
  PUBLIC blomers::access blomers::negotiation
  PRIVATE blomers::process blomers::wire_access)
