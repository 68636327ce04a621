blomers_fuzzer(series_files SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::forecast blomers::workloads)
