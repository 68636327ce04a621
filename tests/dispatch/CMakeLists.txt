blomers_add_all_folders()
blomers_tests(dispatch blomers::doctor blomers::shell blomers::ssh_engine blomers::supervisor)
