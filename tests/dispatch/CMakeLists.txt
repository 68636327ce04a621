blomers_add_all_folders()
