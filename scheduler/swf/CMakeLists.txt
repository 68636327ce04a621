blomers_library(swf PUBLIC blomers::core)
