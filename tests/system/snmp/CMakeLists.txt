blomers_tests(system-snmp
  blomers::snmp blomers::test_services
  PROGRAMS blomers blomers-agent blomers-scheduler)
