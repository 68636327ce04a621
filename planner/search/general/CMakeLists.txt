blomers_library(general_search HOT PUBLIC blomers::builder blomers::genetic PRIVATE blomers::bound)
