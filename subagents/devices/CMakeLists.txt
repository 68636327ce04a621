blomers_library(snmp_devices
  PUBLIC blomers::net blomers::polling blomers::snmp_netsnmp blomers::snmp_smi
  PRIVATE blomers::cpu_snmp blomers::memory_snmp blomers::network_snmp blomers::software_snmp
    blomers::storage_snmp Threads::Threads)
