blomers_library(bound HOT PUBLIC blomers::model PRIVATE blomers::builder blomers::machines)
