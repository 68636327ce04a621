blomers_tests(history blomers::history)
