blomers_library(joint_search
  PUBLIC blomers::model
  PRIVATE blomers::builder blomers::general_search blomers::planner blomers::verifier)
