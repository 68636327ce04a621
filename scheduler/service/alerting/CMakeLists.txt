blomers_library(alerting PUBLIC blomers::alerts blomers::alert_db blomers::job_service)
