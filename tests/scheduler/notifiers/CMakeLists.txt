blomers_tests(notifiers blomers::notifiers blomers::wire Poco::Net)
