blomers_library(foresight PUBLIC blomers::job_service blomers::foresight_db)
