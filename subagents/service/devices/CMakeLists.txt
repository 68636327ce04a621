blomers_library(agent_devices PUBLIC blomers::agent_settings blomers::wire PRIVATE blomers::report_formats)
