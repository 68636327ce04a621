blomers_qt_library(gui_pool_views PUBLIC blomers::gui_requests blomers::gui_views)
