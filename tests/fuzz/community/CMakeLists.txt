blomers_fuzzer(site_messages SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::community blomers::joint_search)
