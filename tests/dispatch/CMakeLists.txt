blomers_add_all_folders()
blomers_tests(dispatch blomers::shell blomers::ssh_engine blomers::supervisor)
