blomers_tests(community blomers::community_simulator blomers::joint_search blomers::verifier)
target_sources(test-community PRIVATE ../planner/random_problem.cpp)
