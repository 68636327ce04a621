blomers_library(http PUBLIC blomers::core PRIVATE Boost::headers)
