blomers_library(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE Poco::Foundation)
set_property(TARGET blomers_core APPEND PROPERTY COMPILE_DEFINITIONS BLOMERS_VERSION="${PROJECT_VERSION}")
blomers_add_all_folders()
