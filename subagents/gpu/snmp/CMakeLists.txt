blomers_library(gpu_snmp PUBLIC blomers::snmp_smi)
