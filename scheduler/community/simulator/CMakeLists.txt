blomers_library(community_simulator PUBLIC blomers::community)
