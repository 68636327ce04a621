blomers_fuzzer(site_messages SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::negotiation blomers::joint_search)
