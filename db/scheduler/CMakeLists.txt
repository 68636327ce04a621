blomers_library(scheduler_db
  PUBLIC blomers::reports blomers::sqlite blomers::wire
  PRIVATE blomers::alert_db blomers::journal blomers::prediction_db)
