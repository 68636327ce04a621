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
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damaged(file, sqlite3_errmsg(connection));
  std::string message = fmt::format("{}: {}", file, sqlite3_errmsg(connection));
  if (cause != 0) message += fmt::format(" ({})", errno_text(cause));
  if (from_system || code == SQLITE_READONLY) return {StoreFault::unwritable, message};
  return {StoreFault::other, message};
}

StoreError StoreError::damaged(const std::string& file, const std::string& cause) {
  return {StoreFault::damaged, fmt::format("{} is damaged: {}", file, cause)};
}

}  // namespace blomers::db
