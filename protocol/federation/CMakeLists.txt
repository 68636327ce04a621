blomers_library(federation_protocol PUBLIC blomers::core)
