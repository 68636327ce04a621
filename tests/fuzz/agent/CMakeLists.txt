blomers_fuzzer(agent_settings SEEDS "${PROJECT_SOURCE_DIR}/tests/fuzz/agent/seeds" blomers::agent)
blomers_fuzzer(history_block blomers::history)
