blomers_tests(system-standby
  blomers::scheduler_db blomers::test_services
  PROGRAMS blomers blomers-agent blomers-scheduler)
