# One folder is one target, made of the .cpp files in it. A main.cpp belongs to the program alone.

# Adds every subfolder that has a CMakeLists.txt.
function(blomers_add_all_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

function(_blomers_folder_sources result)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# blomers_library(<name> [HOT] [PUBLIC <library>...] [PRIVATE <library>...]) makes blomers::<name>.
# HOT code is optimised even in a debug build, since its tests are too slow without. The fuzzers'
# runs are short, so they are quicker to build unoptimised.
function(blomers_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "PUBLIC;PRIVATE")
  _blomers_folder_sources(sources)
  add_library(blomers_${name} STATIC ${sources})
  add_library(blomers::${name} ALIAS blomers_${name})
  set_target_properties(blomers_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(blomers_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(blomers_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_HOT AND NOT BLOMERS_FUZZ)
    target_compile_options(blomers_${name} PRIVATE -O2)
  endif()
endfunction()

# blomers_program(<name> <library>...) makes a program of the folder's main.cpp.
function(blomers_program name)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# The headers that every test reads are precompiled once. Clang refuses such a file
# in a target with other flags, where GCC only ignores it.
function(_blomers_share_test_headers target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  if(NOT TARGET test_headers)
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(test_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
    target_link_libraries(test_headers PRIVATE GTest::gmock fmt::fmt nlohmann_json::nlohmann_json)
    target_compile_options(test_headers PRIVATE -O0)
    target_precompile_headers(test_headers PRIVATE <chrono> <filesystem> <fmt/format.h> <gmock/gmock.h>
                                                   <nlohmann/json.hpp> <thread>)
  endif()
  target_precompile_headers(${target} REUSE_FROM test_headers)
  target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
endfunction()

# blomers_tests(<name> <library>... [PROGRAMS <program>...]) makes the program test-<name>, whose
# tests carry the label <name>. PROGRAMS are those that the tests start.
function(blomers_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROGRAMS")
  _blomers_folder_sources(sources)
  add_executable(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE ${arg_UNPARSED_ARGUMENTS} blomers::test_support
                                             GTest::gmock_main "${RAPIDCHECK_LIBRARY}")
  # Optimising test bodies costs more time than it saves.
  target_compile_options(test-${name} PRIVATE -O0)
  _blomers_share_test_headers(test-${name})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  if(arg_PROGRAMS)
    add_dependencies(test-${name} ${arg_PROGRAMS})
  endif()
  gtest_discover_tests(test-${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${name} TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# blomers_fuzzer(<name> [SEEDS <folder>] <library>...) makes fuzz-<name> of <name>.cpp, and a short
# seeded run of it. Without BLOMERS_FUZZ it is only declared, so that lint reaches it.
function(blomers_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SEEDS" "")
  if(NOT BLOMERS_FUZZ)
    add_library(fuzz-${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(fuzz-${name} PRIVATE ${arg_UNPARSED_ARGUMENTS})
    return()
  endif()
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${arg_UNPARSED_ARGUMENTS})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  if(NOT TARGET fuzzers)
    add_custom_target(fuzzers)
  endif()
  add_dependencies(fuzzers fuzz-${name})
  # libFuzzer writes to the first folder that it is given and only reads the others.
  set(corpus "${CMAKE_CURRENT_BINARY_DIR}/${name}-corpus")
  file(MAKE_DIRECTORY "${corpus}")
  add_test(NAME fuzz-${name}
           COMMAND fuzz-${name} -seed=1 -runs=100000 -max_total_time=10 -max_len=4096 "${corpus}" ${arg_SEEDS})
  set_tests_properties(fuzz-${name} PROPERTIES LABELS fuzz)
endfunction()

# blomers_benchmark(<name> <library>...) makes bench-<name> of the folder's .cpp files.
function(blomers_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
  add_executable(bench-${name} ${sources})
  target_link_libraries(bench-${name} PRIVATE ${ARGN})
  set_target_properties(bench-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
endfunction()
