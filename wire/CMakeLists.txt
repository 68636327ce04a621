blomers_add_all_folders()
blomers_library(wire PUBLIC blomers::http blomers::net PRIVATE blomers::process PkgConfig::libsystemd)
# In an object file of its own, so that only the services load libsystemd.
set_source_files_properties(service_notifier.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
