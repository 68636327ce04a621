blomers_tests(system-snmp blomers::snmp)
