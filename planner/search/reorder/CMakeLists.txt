blomers_library(reorder HOT PUBLIC blomers::builder blomers::genetic PRIVATE blomers::shop)
