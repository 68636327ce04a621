blomers_library(net PUBLIC blomers::tls PRIVATE PkgConfig::libevent OpenSSL::SSL Poco::Net)
