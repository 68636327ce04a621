blomers_library(negotiation HOT PUBLIC blomers::model)
