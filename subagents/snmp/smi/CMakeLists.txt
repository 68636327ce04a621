blomers_library(snmp_smi PUBLIC blomers::reports)
