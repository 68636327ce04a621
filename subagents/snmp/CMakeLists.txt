blomers_library(snmp PUBLIC blomers::snmp_devices PRIVATE blomers::snmp_agentx Threads::Threads)
