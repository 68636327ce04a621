add_subdirectory(http)
add_subdirectory(tls)
blomers_library(wire PUBLIC blomers::core blomers::http blomers::tls PRIVATE PkgConfig::libevent OpenSSL::SSL)
