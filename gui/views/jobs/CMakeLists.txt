blomers_qt_library(gui_job_views PUBLIC blomers::gui_requests blomers::gui_views)
