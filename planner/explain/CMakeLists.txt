blomers_library(explain PUBLIC blomers::problem_conversion blomers::report_formats)
