blomers_library(reports PUBLIC blomers::core)
