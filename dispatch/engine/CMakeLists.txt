blomers_library(engine PUBLIC blomers::orders blomers::wire)
