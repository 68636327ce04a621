blomers_library(memory_snmp PUBLIC blomers::snmp_smi)
