blomers_add_all_folders()
blomers_library(prediction PUBLIC blomers::execution blomers::prediction_db PRIVATE blomers::estimates)
