blomers_library(network_snmp PUBLIC blomers::snmp_smi)
