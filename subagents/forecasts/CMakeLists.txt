blomers_library(agent_forecasts PUBLIC blomers::history PRIVATE blomers::forecast blomers::report_formats)
