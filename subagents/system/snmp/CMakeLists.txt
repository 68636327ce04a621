blomers_library(system_snmp PUBLIC blomers::snmp_smi)
