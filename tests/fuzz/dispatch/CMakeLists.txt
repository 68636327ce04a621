blomers_fuzzer(status_line SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::orders)
blomers_fuzzer(slurm_output SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::slurm_engine)
blomers_fuzzer(node_messages SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::ssh_engine)
blomers_fuzzer(drmaa_times SEEDS "${CMAKE_CURRENT_SOURCE_DIR}/seeds" blomers::drmaa_protocol)
