blomers_add_all_folders()
# Only the scheduler's program links this, so that no other pays for loading Poco's NetSSL.
blomers_library(standby
  PUBLIC blomers::access blomers::pairing
  PRIVATE blomers::process blomers::report_formats blomers::wire_access Poco::NetSSL OpenSSL::SSL)
