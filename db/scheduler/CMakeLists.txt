blomers_library(scheduler_db
  PUBLIC blomers::sqlite blomers::wire
  PRIVATE blomers::alert_db blomers::community_db blomers::foresight_db blomers::journal)
