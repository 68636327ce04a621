blomers_add_all_folders()
blomers_library(execution PUBLIC blomers::queue PRIVATE blomers::estimates blomers::formats blomers::process)
