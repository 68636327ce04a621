blomers_library(doctor
  PUBLIC blomers::wire
  PRIVATE blomers::kernel blomers::process blomers::snmp_smi blomers::tasks)
