#include "db/sqlite/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

namespace blomers::db {
namespace {

std::unique_ptr<sqlite3, int (*)(sqlite3*)> open_connection(const std::filesystem::path& file, int flags) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection(opened, sqlite3_close_v2);
  if (status != SQLITE_OK) throw StoreError::latest(opened, file.string());
  sqlite3_busy_timeout(opened, 5000);
  return connection;
}

}  // namespace

Database::Database(const std::filesystem::path& file, const Schema& schema, Durability durability)
    : file_(file), connection_(open_connection(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) {
  const std::int64_t version = number("PRAGMA user_version");
  const bool empty = number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!empty && number("PRAGMA application_id") != schema.application_id) {
    throw StoreError(StoreFault::foreign,
                     fmt::format("{} is not a store of this kind; move it away", file.string()));
  }
  if (version > std::ssize(schema.migrations)) {
    throw StoreError(
        StoreFault::newer,
        fmt::format("{} has version {}, from a newer blomers; this one reads up to version {}, so upgrade it",
                    file.string(), version, schema.migrations.size()));
  }
  if (empty) execute("PRAGMA auto_vacuum = INCREMENTAL");
  execute(fmt::format("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA synchronous = {}",
                      durability == Durability::each_commit ? "FULL" : "NORMAL"));
  if (version < std::ssize(schema.migrations)) transaction([&] { migrate(schema); });
}

Database::~Database() = default;

void Database::migrate(const Schema& schema) {
  for (const std::string_view step :
       schema.migrations.subspan(std::max<std::int64_t>(0, number("PRAGMA user_version")))) {
    execute(std::string(step));
  }
  execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", schema.application_id,
                      schema.migrations.size()));
}

void Database::execute(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw StoreError::latest(connection_.get(), file_.string());
  }
}

void Database::transaction(const std::function<void()>& work) {
  const bool outermost = sqlite3_get_autocommit(connection_.get()) != 0;
  run(outermost ? "BEGIN IMMEDIATE" : "SAVEPOINT inner_work");
  try {
    work();
    run(outermost ? "COMMIT" : "RELEASE inner_work");
  } catch (...) {
    // After some faults SQLite has rolled back already, and this one fails harmlessly.
    sqlite3_exec(connection_.get(), outermost ? "ROLLBACK" : "ROLLBACK TO inner_work; RELEASE inner_work",
                 nullptr, nullptr, nullptr);
    throw;
  }
}

Statement Database::prepared(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                           SQLITE_PREPARE_PERSISTENT, &statement, nullptr) != SQLITE_OK) {
      throw StoreError::latest(connection_.get(), file_.string());
    }
    found = statements_.try_emplace(std::string(sql), statement, sqlite3_finalize).first;
  }
  return Statement(found->second.get());
}

std::int64_t Database::number(std::string_view sql) {
  Statement statement = query(sql);
  return statement.next() ? statement.integer(0) : 0;
}

std::int64_t Database::changed_rows() const {
  return sqlite3_changes64(connection_.get());
}

std::int64_t Database::last_row_id() const {
  return sqlite3_last_insert_rowid(connection_.get());
}

void copy_database(const std::filesystem::path& from, const std::filesystem::path& to) {
  const auto source = open_connection(from, SQLITE_OPEN_READONLY);
  const auto copy = open_connection(to, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  sqlite3_backup* backup = sqlite3_backup_init(copy.get(), "main", source.get(), "main");
  const bool whole = backup != nullptr && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
  if (sqlite3_backup_finish(backup) != SQLITE_OK || !whole) throw StoreError::latest(copy.get(), to.string());
}

}  // namespace blomers::db
