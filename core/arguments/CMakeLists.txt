blomers_library(arguments PUBLIC blomers::core PRIVATE blomers::process CLI11::CLI11)
