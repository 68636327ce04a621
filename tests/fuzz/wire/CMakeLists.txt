blomers_fuzzer(wire SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::wire_access)
