blomers_library(network PUBLIC blomers::polling PRIVATE blomers::kernel)
blomers_add_all_folders()
