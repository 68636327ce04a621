blomers_library(community PUBLIC blomers::model)
blomers_add_all_folders()
