blomers_library(agent_tasks
  PUBLIC blomers::kernel blomers::wire
  PRIVATE blomers::memory blomers::process PkgConfig::libsystemd)
