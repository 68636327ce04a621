blomers_library(history_answers PUBLIC blomers::history PRIVATE blomers::forecast blomers::report_formats)
