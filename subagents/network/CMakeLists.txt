blomers_library(network PUBLIC blomers::kernel blomers::polling)
blomers_add_all_folders()
