blomers_library(local_engine PUBLIC blomers::supervised_engine)
