#include "db/sqlite/statement.hpp"

#include <sqlite3.h>

namespace blomers::db {
namespace {

void make_reusable(sqlite3_stmt* statement) {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

}  // namespace

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, make_reusable) {}

void Statement::bind_integer(int position, std::int64_t value) {
  check(sqlite3_bind_int64(statement_.get(), position, value));
}

void Statement::bind(int position, double value) {
  check(sqlite3_bind_double(statement_.get(), position, value));
}

void Statement::bind(int position, std::string_view text) {
  // SQLite takes a null pointer for NULL, which an empty view may have.
  check(sqlite3_bind_text64(statement_.get(), position, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind(int position, Blob blob) {
  check(blob.empty()
            ? sqlite3_bind_zeroblob(statement_.get(), position, 0)
            : sqlite3_bind_blob64(statement_.get(), position, blob.data(), blob.size(), SQLITE_TRANSIENT));
}

void Statement::bind(int position, std::nullopt_t) {
  check(sqlite3_bind_null(statement_.get(), position));
}

bool Statement::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) check(status);
  return status == SQLITE_ROW;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const {
  return sqlite3_column_double(statement_.get(), column);
}

std::string Statement::text(int column) const {
  const Blob bytes = blob(column);
  return bytes.empty() ? std::string()
                       : std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

Blob Statement::blob(int column) const {
  const auto* bytes = static_cast<const std::byte*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::check(int status) const {
  if (status == SQLITE_OK) return;
  sqlite3* connection = sqlite3_db_handle(statement_.get());
  throw StoreError::latest(connection, sqlite3_db_filename(connection, "main"));
}

}  // namespace blomers::db
