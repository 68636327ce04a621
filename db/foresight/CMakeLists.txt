blomers_library(foresight_db PUBLIC blomers::sqlite)
