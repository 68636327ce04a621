blomers_qt_library(gui_views PUBLIC blomers::gui_charts blomers::gui_remote)
