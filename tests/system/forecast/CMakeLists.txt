blomers_tests(system-forecast blomers::test_services blomers::history PROGRAMS blomers blomers-agent blomers-scheduler)
