find_library(NETSNMP_LIBRARY netsnmp REQUIRED)
find_library(NETSNMP_AGENT_LIBRARY netsnmpagent REQUIRED)
blomers_library(snmp_netsnmp
  PUBLIC blomers::core blomers::snmp_types
  PRIVATE "${NETSNMP_LIBRARY}" ${CMAKE_DL_LIBS})

# The agent library is loaded only when an snmpd is found, under the name that a linker would record.
file(REAL_PATH "${NETSNMP_AGENT_LIBRARY}" agent_library)
string(REGEX MATCH "libnetsnmpagent\\.so(\\.[0-9]+)?" agent_soname "${agent_library}")
target_compile_definitions(blomers_snmp_netsnmp PRIVATE BLOMERS_NETSNMP_AGENT="${agent_soname}")
