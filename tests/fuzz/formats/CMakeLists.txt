blomers_fuzzer(job_files SEEDS "${PROJECT_SOURCE_DIR}/examples" blomers::formats)
