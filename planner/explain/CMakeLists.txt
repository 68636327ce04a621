blomers_library(explain PUBLIC blomers::model)
