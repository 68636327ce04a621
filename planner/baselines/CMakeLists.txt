blomers_library(baselines HOT PUBLIC blomers::builder blomers::genetic)
