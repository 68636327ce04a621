blomers_library(orders PUBLIC blomers::model)
