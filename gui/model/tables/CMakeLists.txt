blomers_qt_library(gui_tables PUBLIC blomers::explain blomers::gui_model)
