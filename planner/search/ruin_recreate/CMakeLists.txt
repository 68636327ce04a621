blomers_library(ruin_recreate HOT PUBLIC blomers::builder blomers::genetic)
