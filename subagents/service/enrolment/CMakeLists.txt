blomers_library(agent_enrolment PUBLIC blomers::agent_settings blomers::wire_access PRIVATE blomers::process)
