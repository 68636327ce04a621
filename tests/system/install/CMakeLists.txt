blomers_tests(install
  blomers::agent_settings blomers::arguments blomers::service blomers::test_services blomers::wire_access
  PROGRAMS blomers blomers-agent blomers-scheduler)
target_compile_definitions(test-install PRIVATE BLOMERS_CMAKE="${CMAKE_COMMAND}" BLOMERS_BUILD_DIR="${PROJECT_BINARY_DIR}")
