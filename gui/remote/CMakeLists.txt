blomers_qt_library(gui_remote
  PUBLIC blomers::gui_tables blomers::wire
  PRIVATE blomers::explain blomers::import blomers::plan_formats)
