blomers_library(verifier HOT PUBLIC blomers::model)
