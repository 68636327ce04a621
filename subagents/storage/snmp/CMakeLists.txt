blomers_library(storage_snmp PUBLIC blomers::snmp_smi)
