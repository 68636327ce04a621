blomers_library(online HOT PUBLIC blomers::builder)
