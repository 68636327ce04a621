blomers_tests(system-forecast
  blomers::history blomers::test_services
  PROGRAMS blomers blomers-agent blomers-scheduler)
