blomers_tests(system-snmp blomers::snmp PROGRAMS blomers-agent)
