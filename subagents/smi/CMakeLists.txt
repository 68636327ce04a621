blomers_library(snmp_smi PUBLIC blomers::reports blomers::snmp_types)
