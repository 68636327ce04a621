blomers_library(pairing PUBLIC blomers::settings blomers::wire PRIVATE blomers::process OpenSSL::SSL)
