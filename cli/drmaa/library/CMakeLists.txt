add_library(blomers-drmaa SHARED functions.cpp)
target_link_libraries(blomers-drmaa PRIVATE blomers::cli_drmaa ${CMAKE_DL_LIBS})
target_link_options(blomers-drmaa PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(blomers-drmaa PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
