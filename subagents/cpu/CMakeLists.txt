blomers_library(cpu PUBLIC blomers::kernel blomers::polling)
blomers_add_all_folders()
