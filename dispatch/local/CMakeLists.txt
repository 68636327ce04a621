blomers_library(local_engine PUBLIC blomers::engine)
