blomers_library(bound HOT PUBLIC blomers::model PRIVATE blomers::machines)
