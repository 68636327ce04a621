blomers_tests(nodes blomers::nodes)
