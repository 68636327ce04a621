blomers_qt_library(gui_job_model PUBLIC blomers::gui_tables PRIVATE blomers::formats)
