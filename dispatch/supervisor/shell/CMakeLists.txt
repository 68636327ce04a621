blomers_library(shell PUBLIC blomers::orders)
# The keeper's script travels inside the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS supervisor.sh)
file(READ supervisor.sh keeper)
file(CONFIGURE OUTPUT keeper.inc CONTENT "R\"keeper(@keeper@)keeper\"\n" @ONLY)
target_include_directories(blomers_shell PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
