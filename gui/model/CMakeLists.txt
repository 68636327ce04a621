blomers_qt_library(gui_model
  PUBLIC blomers::model blomers::net blomers::reports Qt6::Core
  PRIVATE blomers::plan_formats)
