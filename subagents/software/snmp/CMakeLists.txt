blomers_library(software_snmp PRIVATE blomers::snmp_smi)
