blomers_library(standalone
  PUBLIC blomers::nodes
  PRIVATE blomers::cpu blomers::engines blomers::gpu blomers::memory blomers::process
    blomers::report_formats blomers::service blomers::software)
