#include "db/sqlite/store_error.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>

namespace blomers::db {

StoreError StoreError::latest(sqlite3* connection, const std::string& file) {
  const int code = sqlite3_errcode(connection);
  const bool from_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  const int cause = from_system ? sqlite3_system_errno(connection) : 0;
  if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT) {
    return {StoreFault::full, fmt::format("cannot write {}: the disk is full", file)};
  }
  std::string message = fmt::format("{}: {}", file, sqlite3_errmsg(connection));
  if (cause != 0) message += fmt::format(" ({})", errno_text(cause));
  if (from_system || code == SQLITE_READONLY) return {StoreFault::unwritable, message};
  return {code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? StoreFault::damaged : StoreFault::other, message};
}

}  // namespace blomers::db
