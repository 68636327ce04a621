blomers_library(test_peer PUBLIC blomers::core PRIVATE blomers::net blomers::test_support)
target_compile_options(blomers_test_peer PRIVATE -O0)
