blomers_library(journal PUBLIC blomers::sqlite)
