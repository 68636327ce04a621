blomers_library(report_formats PUBLIC blomers::reports PRIVATE blomers::xml)
