blomers_fuzzer(core_text SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::core blomers::settings)
