blomers_library(supervised_engine PUBLIC blomers::supervisor)
