blomers_library(http PUBLIC blomers::core PRIVATE Poco::Net)
