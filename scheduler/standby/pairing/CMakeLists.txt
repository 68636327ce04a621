blomers_library(pairing
  PUBLIC blomers::settings blomers::wire
  PRIVATE blomers::process blomers::scheduler_db blomers::wire_access OpenSSL::SSL)
