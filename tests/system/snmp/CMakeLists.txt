blomers_tests(system-snmp
  blomers::snmp blomers::test_services fake_nvml_folder
  PROGRAMS blomers blomers-agent blomers-scheduler)

add_library(untested_netsnmp MODULE untested_version/version.cpp)
set_target_properties(untested_netsnmp PROPERTIES CXX_VISIBILITY_PRESET default)
add_dependencies(test-system-snmp untested_netsnmp)
target_compile_definitions(test-system-snmp PRIVATE BLOMERS_UNTESTED_NETSNMP="$<TARGET_FILE:untested_netsnmp>")
