blomers_library(storage PUBLIC blomers::kernel)
blomers_add_all_folders()
