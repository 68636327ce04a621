#include "db/sqlite/database.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "core/file.hpp"
#include "core/process/system.hpp"
#include "db/sqlite/database_files.hpp"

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

/// The file gets its name only once it has a header, so no crash leaves one of 0 bytes.
std::filesystem::path created_if_new(const std::filesystem::path& file, const Schema& schema) {
  if (database_exists(file)) return file;
  const std::filesystem::path draft = side_file(file, ".new-" + random_token(4));
  const std::shared_ptr<void> remove_draft(nullptr, [&](void*) { ::unlink(draft.c_str()); });
  const auto failure = [&] {
    const int cause = errno;
    return StoreError(cause == ENOSPC || cause == EDQUOT ? StoreFault::full : StoreFault::unwritable,
                      fmt::format("cannot write {}: {}", file.string(), errno_text(cause)));
  };
  if (!FileDescriptor(
          ::open(draft.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, schema.holds_secrets ? 0600 : 0644)))
    throw failure();
  const auto connection = open_connection(draft, SQLITE_OPEN_READWRITE);
  if (sqlite3_exec(connection.get(), "PRAGMA auto_vacuum = INCREMENTAL", nullptr, nullptr, nullptr) !=
      SQLITE_OK)
    throw StoreError::latest(connection.get(), file.string());
  // Unlike a rename, this keeps a file that another process has made meanwhile.
  if (::link(draft.c_str(), file.c_str()) != 0 && errno != EEXIST) throw failure();
  return file;
}

std::string first_value(sqlite3* connection, const char* sql, const std::filesystem::path& file) {
  std::string value;
  const auto keep = [](void* place, int /*count*/, char** values, char** /*names*/) {
    *static_cast<std::string*>(place) = values[0] != nullptr ? values[0] : "";
    return 0;
  };
  if (sqlite3_exec(connection, sql, keep, &value, nullptr) != SQLITE_OK)
    throw StoreError::latest(connection, file.string());
  return value;
}

/// Reads every page, through a small cache that is then given back. Errors name `file`.
void check_pages(sqlite3* connection, const std::filesystem::path& file, bool had_tables) {
  const std::string verdict = first_value(
      connection, "PRAGMA cache_size = 12; PRAGMA quick_check(1); PRAGMA cache_size = -2000", file);
  if (verdict != "ok") throw StoreError::damaged(file, verdict.substr(verdict.rfind('\n') + 1));
  if (had_tables && first_value(connection, "SELECT count(*) FROM sqlite_schema", file) == "0")
    throw StoreError::damaged(file, "its tables are gone");
}

bool has_marker(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(side_file(file, marker_ending), ignored);
}

}  // namespace

Database::Database(const std::filesystem::path& file, const Schema& schema, Durability durability)
    : file_(file), connection_(open_connection(created_if_new(file, schema), SQLITE_OPEN_READWRITE)) {
  // Closing a damaged file must not write its log into it.
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  check_pages(connection_.get(), file, has_marker(file));
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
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
  execute(fmt::format("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA synchronous = {}",
                      durability == Durability::each_commit ? "FULL" : "NORMAL"));
  if (version < std::ssize(schema.migrations)) transaction([&] { migrate(schema); });
  if (has_marker(file)) return;
  // The tables must be on disk before the marker. If either fails, the next start tries again.
  if (sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr) ==
      SQLITE_OK) {
    const FileDescriptor marker(
        ::open(side_file(file, marker_ending).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  }
}

Database::Database(const std::filesystem::path& file)
    : file_(file), connection_(open_connection(file, SQLITE_OPEN_READONLY)) {}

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
  TransactionObserver* const observer = outermost ? observer_ : nullptr;
  if (observer != nullptr) observer->beginning();
  run(outermost ? "BEGIN IMMEDIATE" : "SAVEPOINT inner_work");
  try {
    work();
    if (observer != nullptr) observer->committing();
    run(outermost ? "COMMIT" : "RELEASE inner_work");
  } catch (...) {
    // After some faults SQLite has rolled back already, and this one fails harmlessly.
    sqlite3_exec(connection_.get(), outermost ? "ROLLBACK" : "ROLLBACK TO inner_work; RELEASE inner_work",
                 nullptr, nullptr, nullptr);
    if (observer != nullptr) observer->ended(false);
    throw;
  }
  if (observer != nullptr) observer->ended(true);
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

Snapshot::Snapshot(const std::filesystem::path& file)
    : connection_(open_connection(file, SQLITE_OPEN_READONLY)) {
  first_value(connection_.get(), "BEGIN; PRAGMA schema_version", file);
}

bool Snapshot::write_to(const std::filesystem::path& file, const std::stop_token& stop) const {
  constexpr int pages_at_once = 1024;
  const auto copy = open_connection(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  first_value(copy.get(), "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", file);
  sqlite3_backup* backup = sqlite3_backup_init(copy.get(), "main", connection_.get(), "main");
  int status = backup != nullptr ? SQLITE_OK : SQLITE_ERROR;
  while (status == SQLITE_OK && !stop.stop_requested()) status = sqlite3_backup_step(backup, pages_at_once);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || (status != SQLITE_OK && status != SQLITE_DONE))
    throw StoreError::latest(copy.get(), file.string());
  return status == SQLITE_DONE;
}

void copy_database(const std::filesystem::path& from, const std::filesystem::path& to) {
  const bool had_tables = has_marker(from);
  if (!database_exists(from)) return;
  // With no log, no service has it open; and SQLite could not read it from a read-only folder.
  if (!std::filesystem::exists(side_file(from, "-wal"))) {
    std::filesystem::copy_file(from, to);
    return check_pages(open_connection(to, SQLITE_OPEN_READWRITE).get(), from, had_tables);
  }
  const auto source = open_connection(from, SQLITE_OPEN_READONLY);
  first_value(source.get(), "PRAGMA schema_version", from);  // so that a bad header is not blamed on the copy
  const auto copy = open_connection(to, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  sqlite3_backup* backup = sqlite3_backup_init(copy.get(), "main", source.get(), "main");
  const bool whole = backup != nullptr && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
  if (sqlite3_backup_finish(backup) != SQLITE_OK || !whole) throw StoreError::latest(copy.get(), to.string());
  check_pages(copy.get(), from, had_tables);
}

}  // namespace blomers::db
