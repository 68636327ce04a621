blomers_add_all_folders()
blomers_tests(dispatch blomers::doctor blomers::drmaa_engine blomers::drmaa_protocol
  blomers::shell blomers::ssh_engine blomers::supervisor)
