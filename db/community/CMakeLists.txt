blomers_library(community_db PUBLIC blomers::sqlite)
