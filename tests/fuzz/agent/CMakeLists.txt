blomers_fuzzer(agent_settings SEEDS "${PROJECT_SOURCE_DIR}/tests/fuzz/agent/seeds" blomers::agent_settings)
blomers_fuzzer(history_block blomers::history)
blomers_fuzzer(received_report SEEDS "${PROJECT_SOURCE_DIR}/tests/fuzz/agent/reports"
  blomers::flat_reports blomers::report_formats)
