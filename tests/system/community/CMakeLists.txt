blomers_tests(system-community blomers::test_services PROGRAMS blomers blomers-agent blomers-scheduler)
