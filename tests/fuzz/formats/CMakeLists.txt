blomers_fuzzer(job_files SEEDS "${PROJECT_SOURCE_DIR}/examples" blomers::plan_formats blomers::pool_formats)
blomers_fuzzer(foreign_files SEEDS "${PROJECT_SOURCE_DIR}/examples/foreign" blomers::htcondor blomers::import)
blomers_fuzzer(one_line_inputs SEEDS "${PROJECT_SOURCE_DIR}/examples/one-line" blomers::import)
