blomers_library(job_service
  PUBLIC blomers::queue blomers::pool blomers::journal blomers::ledger blomers::community_db
  PRIVATE blomers::formats blomers::explain blomers::planner blomers::baselines)
