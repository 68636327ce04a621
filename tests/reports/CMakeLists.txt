blomers_tests(reports blomers::report_formats)
