blomers_add_all_folders()
blomers_library(wire PUBLIC blomers::http blomers::net)
