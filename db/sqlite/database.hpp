// A SQLite file in WAL mode, with a versioned schema. One thread at a time may use it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "db/sqlite/statement.hpp"

struct sqlite3;

namespace blomers::db {

struct Schema {
  /// Tells our kinds of file apart, and from other programs'.
  std::int32_t application_id = 0;
  /// The SQL that takes version i to i + 1. A released step is never changed: add another.
  std::span<const std::string_view> migrations;
  /// Whether a new file is for its owner alone.
  bool holds_secrets = false;
};

enum class Durability {
  each_commit,  ///< a commit survives a power cut
  checkpoints,  ///< a power cut may cost the latest commits, but never the file
};

/// Is told of each outermost transaction.
class TransactionObserver {
 public:
  virtual ~TransactionObserver() = default;
  virtual void beginning() = 0;
  /// Its work is done. What this throws undoes it.
  virtual void committing() = 0;
  virtual void ended(bool committed) = 0;
};

class Database {
 public:
  /// Opens or makes the file and brings it to the latest version, all or nothing. A file of a newer
  /// version or of another kind, or one that is damaged or lost, is refused and left as it is. Free pages can
  /// be given back with "PRAGMA incremental_vacuum".
  Database(const std::filesystem::path& file, const Schema& schema, Durability durability);
  /// A further connection to a file that is open already, for reading only.
  explicit Database(const std::filesystem::path& file);
  ~Database();

  /// Runs statements that take no values.
  void execute(const std::string& sql);

  /// The statement for `sql`, prepared once, with `values` bound to its placeholders.
  template <class... Values>
  Statement query(std::string_view sql, const Values&... values) {
    Statement statement = prepared(sql);
    int position = 0;
    (statement.bind(++position, values), ...);
    return statement;
  }

  /// Runs one statement that gives no rows, and says how many rows it changed.
  template <class... Values>
  std::int64_t run(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
    return changed_rows();
  }

  /// The first column of the first row that `sql` gives; 0 if there is no row.
  std::int64_t number(std::string_view sql);

  /// Commits what `work` does, or undoes all of it if it throws. Transactions may nest.
  void transaction(const std::function<void()>& work);

  std::int64_t last_row_id() const;
  const std::filesystem::path& file() const { return file_; }

 private:
  friend class ChangeRecorder;
  friend class ChangeApplier;

  Statement prepared(std::string_view sql);
  std::int64_t changed_rows() const;
  void migrate(const Schema& schema);

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
  TransactionObserver* observer_ = nullptr;
};

/// A database as it is at one moment, on a connection of its own. It may be handed to another thread.
class Snapshot {
 public:
  /// Takes no longer for a large database. Until it is destroyed, the write-ahead log only grows.
  explicit Snapshot(const std::filesystem::path& file);

  /// Writes it to a new file, which is not synced. False if `stop` was requested first.
  bool write_to(const std::filesystem::path& file, const std::stop_token& stop) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// Copies a database as of one moment, while its service goes on writing. `to` must not exist. Throws a
/// StoreError if the database is damaged or lost.
void copy_database(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace blomers::db
