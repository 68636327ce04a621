blomers_tests(system-dispatch blomers::test_services PROGRAMS blomers blomers-agent blomers-scheduler)
