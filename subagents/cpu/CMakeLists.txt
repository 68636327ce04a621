blomers_library(cpu PUBLIC blomers::kernel)
blomers_add_all_folders()
