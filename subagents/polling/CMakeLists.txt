blomers_library(polling PUBLIC blomers::reports)
