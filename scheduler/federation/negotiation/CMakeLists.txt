blomers_library(negotiation HOT PUBLIC blomers::federation_protocol blomers::model)
