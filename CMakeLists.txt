cmake_minimum_required(VERSION 3.25)
project(blomers VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Measures what a pool of machines has free, and plans work onto it")

option(BLOMERS_GUI "Build the desktop program, which needs Qt 6" ON)
option(BLOMERS_TESTS "Build the tests and the benchmarks" OFF)
option(BLOMERS_WERROR "Treat compiler warnings as errors" OFF)
option(BLOMERS_FUZZ "Link the fuzzers with libFuzzer, which needs Clang" OFF)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

blomers_add_folders(core wire reports db subagents load scheduler dispatch cli)
if(BLOMERS_GUI)
  blomers_add_folders(gui)
endif()
blomers_add_folders(packaging)
if(BLOMERS_TESTS)
  enable_testing()
  blomers_add_folders(tests bench)
endif()
