blomers_library(doctor
  PUBLIC blomers::wire_access
  PRIVATE blomers::kernel blomers::process blomers::snmp_smi blomers::tasks)
