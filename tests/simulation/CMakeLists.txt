blomers_tests(simulation blomers::baselines blomers::simulation)
