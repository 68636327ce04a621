if(TARGET blomers_gui)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  blomers_tests(gui
    blomers::gui blomers::test_services Qt6::Test
    PROGRAMS blomers blomers-gui blomers-scheduler blomers-agent)
  target_sources(test-gui PRIVATE ../system/snmp/snmpd.cpp)
  set_target_properties(test-gui PROPERTIES UNITY_BUILD ON)
endif()
