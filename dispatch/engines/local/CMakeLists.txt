blomers_library(local_engine PUBLIC blomers::engines PRIVATE blomers::supervisor)
