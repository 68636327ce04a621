blomers_tests(core)
