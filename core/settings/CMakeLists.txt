blomers_library(settings PUBLIC blomers::core PRIVATE PkgConfig::toml)
