blomers_add_all_folders()
blomers_library(supervisor PUBLIC blomers::orders PRIVATE blomers::engines)
