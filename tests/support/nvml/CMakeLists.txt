add_library(fake_nvml SHARED fake_nvml.cpp)
target_include_directories(fake_nvml PRIVATE "${PROJECT_SOURCE_DIR}")
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 CXX_VISIBILITY_PRESET default
                                           LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/nvml")

# For tests that put the stand-in on the library path of the programs that they start.
add_library(fake_nvml_folder INTERFACE)
target_compile_definitions(fake_nvml_folder INTERFACE BLOMERS_FAKE_NVML="${PROJECT_BINARY_DIR}/tests/nvml")
add_dependencies(fake_nvml_folder fake_nvml)

add_test(NAME nvml-declarations COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/header/check" "${CMAKE_CXX_COMPILER}")
set_tests_properties(nvml-declarations PROPERTIES LABELS nvml SKIP_RETURN_CODE 77)
