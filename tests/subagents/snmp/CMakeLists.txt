blomers_tests(snmp blomers::snmp_agentx blomers::snmp_devices)
