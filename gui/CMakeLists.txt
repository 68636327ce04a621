find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg GLOBAL)

# As blomers_library, with Qt's signals. Each Qt file spends seconds in the same headers, so these
# folders are one translation unit in every kind of build.
function(blomers_qt_library name)
  blomers_library(${name} ${ARGN})
  set_target_properties(blomers_${name} PROPERTIES AUTOMOC ON UNITY_BUILD ON)
  target_compile_definitions(blomers_${name} PUBLIC QT_NO_KEYWORDS)
  # The linter reads the units before moc has run, and generated code is not ours to lint.
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/blomers_${name}_autogen/mocs_compilation.cpp"
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

add_subdirectory(model)
add_subdirectory(model/tables)
add_subdirectory(model/jobs)
add_subdirectory(remote)
add_subdirectory(requests)
add_subdirectory(charts)
add_subdirectory(views)
add_subdirectory(views/jobs)
add_subdirectory(views/pool)
add_subdirectory(views/site)
blomers_qt_library(gui
  PUBLIC blomers::gui_job_views blomers::gui_pool_views
  PRIVATE blomers::gui_site_views blomers::wire_access)

blomers_program(blomers-gui blomers::gui blomers::arguments)
qt_add_resources(blomers-gui icon PREFIX / FILES blomers-gui.svg)
set_target_properties(blomers-gui PROPERTIES UNITY_BUILD OFF)
