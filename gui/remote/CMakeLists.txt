blomers_qt_library(gui_remote PUBLIC blomers::gui_model PRIVATE blomers::wire blomers::foreign blomers::explain)
