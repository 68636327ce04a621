blomers_library(storage PUBLIC blomers::kernel blomers::polling)
blomers_add_all_folders()
