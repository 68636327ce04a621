blomers_add_all_folders()
blomers_library(snmp_types)
