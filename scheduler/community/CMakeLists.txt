blomers_library(community HOT PUBLIC blomers::model)
blomers_add_all_folders()
