blomers_library(report_forms PUBLIC blomers::reports)
