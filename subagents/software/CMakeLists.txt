blomers_library(software PUBLIC blomers::polling PRIVATE blomers::kernel)
blomers_add_all_folders()
