blomers_library(memory PUBLIC blomers::kernel blomers::polling)
blomers_add_all_folders()
