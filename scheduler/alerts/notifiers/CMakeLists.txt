# Only the scheduler's program links this, so that no other pays for loading Poco's NetSSL and Net-SNMP.
blomers_library(notifiers
  PUBLIC blomers::alert_detection
  PRIVATE blomers::process blomers::snmp_netsnmp blomers::snmp_smi Poco::NetSSL OpenSSL::SSL)
