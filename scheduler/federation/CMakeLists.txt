blomers_add_all_folders()
blomers_library(federation
  PUBLIC blomers::federation_links blomers::queue_methods blomers::settings
  PRIVATE blomers::explain blomers::formats blomers::joint_search blomers::planner blomers::xml)
