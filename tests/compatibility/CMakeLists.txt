# The checks turn the clock back with libfaketime, which deadlocks under a sanitizer.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  return()
endif()

file(GLOB releases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/releases" releases/*)
foreach(release IN LISTS releases)
  foreach(check IN ITEMS interface stored_state spool old_agent old_dispatcher old_scheduler)
    add_test(NAME Release-${release}.${check}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" ${release} ${check})
    set_tests_properties(Release-${release}.${check} PROPERTIES LABELS compatibility TIMEOUT 300)
  endforeach()
endforeach()
