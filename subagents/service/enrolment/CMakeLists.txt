blomers_library(agent_enrolment PUBLIC blomers::agent_settings PRIVATE blomers::process)
