blomers_library(doctor PUBLIC blomers::wire PRIVATE blomers::snmp_smi)
