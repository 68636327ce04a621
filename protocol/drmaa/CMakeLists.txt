blomers_library(drmaa_protocol PUBLIC blomers::core)
