blomers_library(statsd PUBLIC blomers::polling PRIVATE blomers::kernel blomers::net)
