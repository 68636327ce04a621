blomers_library(shell PUBLIC blomers::process blomers::supervisor)
# The supervisor's script travels inside the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS supervisor.sh)
file(READ supervisor.sh supervisor)
file(CONFIGURE OUTPUT supervisor.inc CONTENT "R\"supervisor(@supervisor@)supervisor\"\n" @ONLY)
target_include_directories(blomers_shell PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
