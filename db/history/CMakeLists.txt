blomers_add_all_folders()
blomers_library(history
  PUBLIC blomers::reports blomers::sqlite
  PRIVATE blomers::process blomers::report_formats)
