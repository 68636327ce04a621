blomers_library(ssh_engine PUBLIC blomers::engine PRIVATE blomers::shell)
