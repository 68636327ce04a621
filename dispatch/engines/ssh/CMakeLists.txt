blomers_library(ssh_engine PUBLIC blomers::supervised_engine PRIVATE blomers::formats blomers::shell)
