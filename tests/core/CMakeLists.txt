blomers_tests(core blomers::core blomers::settings)
