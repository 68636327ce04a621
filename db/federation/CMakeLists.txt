blomers_library(federation_db PUBLIC blomers::sqlite)
