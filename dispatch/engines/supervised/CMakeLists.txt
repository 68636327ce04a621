blomers_library(supervised_engine PUBLIC blomers::engines blomers::supervisor)
