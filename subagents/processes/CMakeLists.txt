blomers_library(processes PUBLIC blomers::kernel PRIVATE blomers::cpu blomers::net)
