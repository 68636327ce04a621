blomers_tests(formats blomers::formats)
