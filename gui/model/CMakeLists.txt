blomers_qt_library(gui_model
  PUBLIC blomers::net blomers::problem_conversion blomers::reports Qt6::Core
  PRIVATE blomers::plan_formats)
