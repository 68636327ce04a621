blomers_library(memory PUBLIC blomers::kernel)
blomers_add_all_folders()
