blomers_tests(scheduler-history blomers::history_copy)
