blomers_library(federation_simulator HOT PUBLIC blomers::negotiation)
