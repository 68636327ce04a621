blomers_tests(system-absence blomers::test_services blomers::wire
  PROGRAMS blomers blomers-agent blomers-scheduler)
