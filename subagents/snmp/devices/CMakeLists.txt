blomers_library(snmp_devices PUBLIC blomers::snmp_netsnmp blomers::polling blomers::wire
                PRIVATE blomers::cpu_snmp blomers::memory_snmp blomers::network_snmp
                        blomers::storage_snmp blomers::software_snmp Threads::Threads)
