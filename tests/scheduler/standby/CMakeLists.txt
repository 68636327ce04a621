blomers_tests(standby blomers::standby)
