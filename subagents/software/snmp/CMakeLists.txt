blomers_library(software_snmp PUBLIC blomers::snmp_smi)
