blomers_add_all_folders()
blomers_library(prediction PUBLIC blomers::execution blomers::foresight_db)
