blomers_qt_library(gui_requests
  PUBLIC blomers::gui_job_model blomers::gui_remote
  PRIVATE blomers::import blomers::plan_formats blomers::process blomers::ssh_engine blomers::wire_access)
