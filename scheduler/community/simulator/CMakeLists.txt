blomers_library(community_simulator HOT PUBLIC blomers::community)
