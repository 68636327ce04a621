blomers_library(cli PUBLIC blomers::arguments blomers::wire blomers::model)
# A command that needs more libraries names them in a .cmake file beside its source.
file(GLOB command_needs CONFIGURE_DEPENDS *.cmake)
foreach(needs IN LISTS command_needs)
  include("${needs}")
endforeach()
blomers_program(blomers blomers::cli)
