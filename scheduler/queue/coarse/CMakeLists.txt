blomers_library(coarse_plan PUBLIC blomers::estimates blomers::queue_state)
