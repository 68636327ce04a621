blomers_add_all_folders()
blomers_library(alerts
  PUBLIC blomers::alert_db blomers::alert_detection blomers::execution
  PRIVATE blomers::process)
