blomers_library(tls PUBLIC blomers::core PRIVATE OpenSSL::SSL)
