blomers_library(batch_engine PUBLIC blomers::engines PRIVATE blomers::records)
