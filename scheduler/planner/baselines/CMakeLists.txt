blomers_library(baselines HOT PUBLIC blomers::model PRIVATE blomers::builder)
