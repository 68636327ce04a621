blomers_tests(system-standby
  blomers::scheduler_db blomers::test_services blomers::wire_access
  PROGRAMS blomers blomers-agent blomers-scheduler)
