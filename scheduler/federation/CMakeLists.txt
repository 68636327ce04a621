blomers_add_all_folders()
blomers_library(federation
  PUBLIC blomers::delegation blomers::settings
  PRIVATE blomers::formats blomers::joint_search blomers::planner blomers::wire_access blomers::xml)
