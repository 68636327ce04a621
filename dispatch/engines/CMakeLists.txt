blomers_add_all_folders()
blomers_library(engines PUBLIC blomers::net blomers::orders PRIVATE blomers::process)
