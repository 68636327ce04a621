blomers_tests(simulation blomers::simulation)
