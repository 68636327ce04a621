blomers_library(history_copy
  PUBLIC blomers::copy_store blomers::flat_reports blomers::history_answers blomers::nodes
    blomers::report_formats)
