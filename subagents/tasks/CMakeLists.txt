blomers_library(agent_tasks
  PUBLIC blomers::memory blomers::wire
  PRIVATE blomers::process PkgConfig::libsystemd)
