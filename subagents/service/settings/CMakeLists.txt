blomers_library(agent_settings
  PUBLIC blomers::agent_tasks blomers::history blomers::settings blomers::snmp_devices
  PRIVATE blomers::process blomers::snmp_agentx)
