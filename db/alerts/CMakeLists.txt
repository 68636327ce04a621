blomers_library(alert_db PUBLIC blomers::sqlite)
