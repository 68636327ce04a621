# Only the scheduler's program links this, so that no other pays for loading libcurl and Net-SNMP.
find_package(CURL REQUIRED)
blomers_library(notifiers PUBLIC blomers::alert_detection PRIVATE blomers::snmp_smi CURL::libcurl)
