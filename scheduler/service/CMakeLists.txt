blomers_add_all_folders()
blomers_library(service
  PUBLIC blomers::job_service blomers::foresight blomers::access blomers::alerting blomers::settings
         blomers::community_service
  PRIVATE blomers::formats blomers::baselines)
blomers_program(blomers-scheduler blomers::service blomers::outlets blomers::arguments)
