blomers_qt_library(gui_tables PUBLIC blomers::gui_model)
