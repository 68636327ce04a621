blomers_tests(core blomers::process blomers::software_version)
