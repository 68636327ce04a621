blomers_tests(notifiers blomers::notifiers blomers::test_services blomers::wire Poco::Net
  PROGRAMS blomers blomers-agent blomers-scheduler)
