blomers_fuzzer(snmp_device blomers::snmp_devices)
