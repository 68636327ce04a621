blomers_tests(system-federation
  blomers::test_services blomers::wire
  PROGRAMS blomers blomers-agent blomers-scheduler)
