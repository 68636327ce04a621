blomers_tests(formats blomers::foreign)
