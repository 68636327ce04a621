blomers_library(forecast_cases HOT PUBLIC blomers::forecast blomers::runtimes blomers::swf)
