blomers_tests(federation
  blomers::federation_simulator blomers::joint_search blomers::planner blomers::verifier)
target_sources(test-federation PRIVATE ../../planner/general/random_problem.cpp)
