# Nobody ships a sanitized program, and the units' sandbox forbids what a sanitizer does.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  return()
endif()

set(packages "${CMAKE_CURRENT_BINARY_DIR}/made")
if(NOT TARGET blomers-gui)
  set(flags --no-gui)
endif()
add_test(NAME Packages.OldOnesAreCleared COMMAND "${CMAKE_COMMAND}" -E rm -rf "${packages}")
add_test(NAME Packages.AreMadeOfABuiltTree
         COMMAND "${PROJECT_SOURCE_DIR}/scripts/package" --from "${PROJECT_BINARY_DIR}" --to "${packages}" --fast ${flags})
add_test(NAME Packages.AreCleanAndOnlyTheGuiNeedsQt COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/inspect" "${packages}")
add_test(NAME Packages.InstallUpgradeRemoveAndPurge COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/boot" "${packages}")

# The cost makes ctest start these long tests first.
set_tests_properties(Packages.OldOnesAreCleared Packages.AreMadeOfABuiltTree
                     PROPERTIES LABELS packages FIXTURES_SETUP packages COST 100)
set_tests_properties(Packages.AreMadeOfABuiltTree PROPERTIES DEPENDS Packages.OldOnesAreCleared)
set_tests_properties(Packages.AreCleanAndOnlyTheGuiNeedsQt Packages.InstallUpgradeRemoveAndPurge
                     PROPERTIES LABELS packages FIXTURES_REQUIRED packages COST 100 TIMEOUT 900 SKIP_RETURN_CODE 77)

if(TARGET blomers-gui)
  add_test(NAME Packages.TheGuiStartsAndFindsTheAgent COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/desktop" "${packages}")
  set_tests_properties(Packages.TheGuiStartsAndFindsTheAgent
                       PROPERTIES LABELS packages FIXTURES_REQUIRED packages TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()
