blomers_tests(system-trust
  blomers::scheduler_db blomers::test_peer blomers::test_services blomers::wire_access
  PROGRAMS blomers blomers-agent blomers-scheduler)
