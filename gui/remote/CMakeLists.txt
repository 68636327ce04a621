blomers_qt_library(gui_remote
  PUBLIC blomers::gui_tables blomers::wire
  PRIVATE blomers::plan_formats blomers::wire_access)
