blomers_library(software_version PUBLIC blomers::core)
