blomers_tests(alerts blomers::alerts)
