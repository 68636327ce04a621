blomers_library(flat_reports PUBLIC blomers::reports)
