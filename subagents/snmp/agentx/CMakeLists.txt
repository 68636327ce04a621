blomers_library(snmp_agentx PUBLIC blomers::snmp_netsnmp blomers::polling blomers::wire
                PRIVATE blomers::cpu_snmp blomers::memory_snmp blomers::network_snmp
                        blomers::storage_snmp blomers::software_snmp)
