blomers_library(alert_detection PUBLIC blomers::alert_rules)
