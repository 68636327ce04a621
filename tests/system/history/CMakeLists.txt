blomers_tests(system-history blomers::test_services PROGRAMS blomers blomers-agent blomers-scheduler)
