blomers_library(alert_detection PUBLIC blomers::net blomers::settings)
