blomers_library(sqlite PUBLIC blomers::core PRIVATE blomers::process SQLite::SQLite3)
