blomers_tests(system-trust blomers::test_services blomers::test_peer blomers::scheduler_db
              PROGRAMS blomers blomers-agent blomers-scheduler)
