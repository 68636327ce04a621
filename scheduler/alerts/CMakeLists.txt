blomers_library(alerts PUBLIC blomers::settings blomers::wire)
