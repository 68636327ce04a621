blomers_library(test_support PUBLIC blomers::core)
target_compile_options(blomers_test_support PRIVATE -O0)
target_compile_definitions(blomers_test_support PRIVATE
  BLOMERS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BLOMERS_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  BLOMERS_FLAGS="${CMAKE_CXX_FLAGS_DEBUG}")
blomers_add_all_folders()
