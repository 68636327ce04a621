blomers_library(node_methods PUBLIC blomers::access blomers::nodes)
