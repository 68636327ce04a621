blomers_library(community_service
  PUBLIC blomers::community blomers::community_db blomers::job_service blomers::access blomers::settings
  PRIVATE blomers::formats blomers::explain blomers::joint_search)
