blomers_tests(polling blomers::polling)
