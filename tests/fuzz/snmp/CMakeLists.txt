blomers_fuzzer(snmp_device blomers::snmp_devices)
blomers_fuzzer(device_profile SEEDS "${PROJECT_SOURCE_DIR}/mibs/profiles" blomers::snmp_devices)
