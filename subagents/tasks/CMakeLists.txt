blomers_library(agent_tasks PUBLIC blomers::wire)
