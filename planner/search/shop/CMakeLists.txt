blomers_library(shop HOT PUBLIC blomers::machines)
