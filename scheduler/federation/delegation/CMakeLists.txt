blomers_library(delegation
  PUBLIC blomers::federation_links blomers::queue_methods
  PRIVATE blomers::explain blomers::formats)
