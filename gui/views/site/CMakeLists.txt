blomers_qt_library(gui_site_views PUBLIC blomers::gui_views PRIVATE blomers::gui_requests)
