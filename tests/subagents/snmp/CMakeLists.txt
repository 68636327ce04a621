blomers_tests(snmp blomers::snmp blomers::snmp_agentx)
