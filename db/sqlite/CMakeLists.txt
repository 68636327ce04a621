blomers_library(sqlite PUBLIC blomers::core PRIVATE SQLite::SQLite3)
