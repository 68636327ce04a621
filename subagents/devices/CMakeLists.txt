blomers_add_all_folders()
blomers_library(snmp_devices
  PUBLIC blomers::net blomers::polling blomers::snmp_netsnmp blomers::snmp_profiles
  PRIVATE blomers::cpu_snmp blomers::memory_snmp blomers::network_snmp blomers::software_snmp
    blomers::storage_snmp blomers::system_snmp Threads::Threads)
