blomers_library(arguments PUBLIC blomers::core PRIVATE CLI11::CLI11)
