blomers_library(outlook PUBLIC blomers::forecast blomers::model blomers::runtimes)
