blomers_library(agent_settings
  PUBLIC blomers::history blomers::settings blomers::snmp_devices
  PRIVATE blomers::snmp_agentx)
