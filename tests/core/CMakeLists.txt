blomers_tests(core blomers::software_version)
