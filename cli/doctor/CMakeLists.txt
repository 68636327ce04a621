blomers_library(doctor PUBLIC blomers::wire PRIVATE blomers::orders blomers::snmp_smi)
