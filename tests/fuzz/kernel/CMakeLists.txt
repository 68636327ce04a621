blomers_fuzzer(kernel_text SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::cpu blomers::gpu
               blomers::memory blomers::network blomers::storage blomers::software blomers::watch)
blomers_fuzzer(statsd SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::statsd)
blomers_fuzzer(versions SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::software_version)
