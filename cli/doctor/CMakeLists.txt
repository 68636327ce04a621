blomers_library(doctor PUBLIC blomers::wire PRIVATE blomers::kernel blomers::orders blomers::snmp_smi blomers::tasks)
