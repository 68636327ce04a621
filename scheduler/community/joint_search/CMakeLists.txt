blomers_library(joint_search PUBLIC blomers::model blomers::planner PRIVATE blomers::pools blomers::verifier)
