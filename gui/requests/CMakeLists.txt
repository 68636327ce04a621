blomers_qt_library(gui_requests PUBLIC blomers::gui_remote)
