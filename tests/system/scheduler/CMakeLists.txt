blomers_tests(system-scheduler blomers::test_services PROGRAMS blomers blomers-agent blomers-scheduler)
