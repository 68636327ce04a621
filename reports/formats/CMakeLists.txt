blomers_library(report_formats PUBLIC blomers::reports PRIVATE blomers::flat_reports blomers::xml)
