blomers_library(test_services PUBLIC blomers::test_support PRIVATE blomers::wire)
target_compile_options(blomers_test_services PRIVATE -O0)
