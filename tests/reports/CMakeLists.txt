blomers_tests(reports blomers::reports)
