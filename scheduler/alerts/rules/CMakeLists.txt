blomers_library(alert_rules PUBLIC blomers::flat_reports blomers::net blomers::settings)
