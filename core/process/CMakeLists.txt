blomers_library(process PUBLIC blomers::core PRIVATE Poco::Foundation)
