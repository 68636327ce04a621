blomers_fuzzer(status_line SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::orders)
