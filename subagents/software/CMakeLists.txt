blomers_library(software PUBLIC blomers::polling PRIVATE blomers::kernel blomers::process)
blomers_add_all_folders()
