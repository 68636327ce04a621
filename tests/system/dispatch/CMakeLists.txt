blomers_tests(system-dispatch blomers::orders blomers::test_services blomers::wire
  PROGRAMS blomers blomers-agent blomers-scheduler)
