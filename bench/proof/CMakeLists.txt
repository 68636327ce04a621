blomers_benchmark(proof blomers::arguments blomers::simulation blomers::test_support)
