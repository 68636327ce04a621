blomers_library(wire_access PUBLIC blomers::wire)
