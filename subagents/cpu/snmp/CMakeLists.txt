blomers_library(cpu_snmp PUBLIC blomers::snmp_smi)
