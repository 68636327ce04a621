blomers_tests(system-scheduler blomers::scheduler_db blomers::test_services PROGRAMS blomers blomers-agent blomers-scheduler)
