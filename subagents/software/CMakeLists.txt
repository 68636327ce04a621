blomers_library(software PUBLIC blomers::kernel blomers::polling)
blomers_add_all_folders()
