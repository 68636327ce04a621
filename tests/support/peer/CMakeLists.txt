blomers_library(test_peer PUBLIC blomers::test_support blomers::wire)
target_compile_options(blomers_test_peer PRIVATE -O0)
