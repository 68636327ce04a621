blomers_tests(community blomers::community_simulator)
