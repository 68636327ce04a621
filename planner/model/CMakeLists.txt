blomers_add_all_folders()
blomers_library(model HOT PUBLIC blomers::core blomers::software_version)
