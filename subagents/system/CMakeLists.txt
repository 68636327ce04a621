blomers_library(system PUBLIC blomers::kernel)
blomers_add_all_folders()
