blomers_benchmark(agent blomers::agent blomers::test_support)
