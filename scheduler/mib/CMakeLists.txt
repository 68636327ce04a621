# Only the scheduler's program links this, so that no other pays for loading Net-SNMP.
blomers_library(scheduler_mib PUBLIC blomers::alerts blomers::snmp blomers::snmp_agentx)
