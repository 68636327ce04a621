blomers_add_all_folders()
blomers_library(supervisor
  PUBLIC blomers::records blomers::tasks blomers::wire
  PRIVATE blomers::process Poco::Foundation)
