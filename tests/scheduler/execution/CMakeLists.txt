blomers_tests(execution blomers::execution blomers::formats blomers::shell)
