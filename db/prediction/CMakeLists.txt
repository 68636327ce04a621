blomers_library(prediction_db PUBLIC blomers::sqlite)
