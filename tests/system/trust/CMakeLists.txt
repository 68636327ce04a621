blomers_tests(system-trust
  blomers::scheduler_db blomers::test_peer blomers::test_services
  PROGRAMS blomers blomers-agent blomers-scheduler)
