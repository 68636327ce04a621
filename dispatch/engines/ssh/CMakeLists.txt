blomers_library(ssh_engine PUBLIC blomers::engines PRIVATE blomers::shell)
