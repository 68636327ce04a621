blomers_library(shop HOT PUBLIC blomers::machines PRIVATE blomers::baselines blomers::bound)
