blomers_library(sqlite PUBLIC blomers::core PRIVATE blomers::process SQLite::SQLite3)
# sqlite3.h declares the session extension only on request.
target_compile_definitions(blomers_sqlite PRIVATE SQLITE_ENABLE_SESSION)
