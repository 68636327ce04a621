# What is installed, and where. Each component is named after its program, and is one Debian package.
set(units lib/systemd/system)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")

configure_file(written_files.cmake.in written_files.cmake @ONLY)
install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/written_files.cmake" ALL_COMPONENTS)

# Makes `program` the component of the rules that follow, and installs it with its manual and completions.
macro(blomers_component program)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ${program})
  install(TARGETS ${program})
  install(CODE "blomers_write_help(${program} \"$<TARGET_FILE:${program}>\")")
endmacro()

function(blomers_install_service name)
  install(CODE "blomers_write(\"${here}/systemd/blomers-${name}.service.in\" ${units})")
  install(CODE "blomers_write_settings(\"${here}/settings/${name}.toml\" blomers)")
  install(FILES systemd/blomers-${name}.sysusers DESTINATION lib/sysusers.d RENAME blomers-${name}.conf)
endfunction()

blomers_component(blomers-agent)
blomers_install_service(agent)
install(CODE "blomers_write(\"${here}/systemd/blomers-agent@.service.in\" ${units})")
install(CODE "blomers_write_settings(\"${here}/snmp/blomers.conf\" snmp/snmpd.conf.d)")
install(FILES systemd/blomers.slice systemd/blomers-guest@.service DESTINATION ${units})
foreach(unit user@.service blomers-dispatch@.service)
  install(FILES systemd/guest.conf DESTINATION ${units}/${unit}.d RENAME blomers-guest.conf)
endforeach()
install(FILES systemd/blomers-agent.tmpfiles DESTINATION lib/tmpfiles.d RENAME blomers-agent.conf)
install(FILES ../mibs/BLOMERS-MIB.txt DESTINATION "${CMAKE_INSTALL_DATADIR}/snmp/mibs")
install(DIRECTORY ../mibs/profiles DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")
install(FILES ../reports/statistics.xsd DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers/schemas")

blomers_component(blomers-scheduler)
blomers_install_service(scheduler)
install(DIRECTORY monitoring DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")

blomers_component(blomers)
install(CODE "blomers_write(\"${here}/systemd/blomers-dispatch.service.in\" lib/systemd/user)")
install(CODE "blomers_write(\"${here}/systemd/blomers-dispatch@.service.in\" ${units})")
install(DIRECTORY ../planner/formats/schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")
install(TARGETS blomers-drmaa LIBRARY DESTINATION lib/blomers)
install(FILES ../protocol/drmaa/drmaa.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/blomers")
install(DIRECTORY ../cli/python/blomers DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ../docs/ ../examples DESTINATION "${CMAKE_INSTALL_DOCDIR}")

if(TARGET blomers-gui)
  blomers_component(blomers-gui)
  install(FILES ../gui/blomers-gui.desktop ../gui/blomers-tray.desktop
          DESTINATION "${CMAKE_INSTALL_DATADIR}/applications")
  install(FILES ../gui/blomers-gui.svg DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
endif()
