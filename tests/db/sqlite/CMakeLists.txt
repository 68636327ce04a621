blomers_tests(sqlite blomers::sqlite)
