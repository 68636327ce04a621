blomers_library(snmp_agentx
  PUBLIC blomers::net blomers::polling blomers::snmp_netsnmp blomers::snmp_smi
  PRIVATE blomers::cpu_snmp blomers::gpu_snmp blomers::memory_snmp blomers::network_snmp
    blomers::software_snmp blomers::storage_snmp)
