blomers_benchmark(community blomers::community_simulator)
