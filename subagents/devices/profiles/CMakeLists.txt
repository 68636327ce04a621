blomers_library(snmp_profiles PUBLIC blomers::snmp_smi PRIVATE blomers::settings)

# The shipped profiles are compiled in, so that the agent has them wherever it is run from.
file(GLOB profile_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/mibs/profiles/*.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profile_files})
set(profile_texts "")
foreach(file IN LISTS profile_files)
  cmake_path(GET file FILENAME name)
  file(READ "${file}" text)
  string(APPEND profile_texts "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
configure_file(shipped_texts.cpp.in shipped_texts.cpp @ONLY)
target_sources(blomers_snmp_profiles PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/shipped_texts.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/shipped_texts.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
