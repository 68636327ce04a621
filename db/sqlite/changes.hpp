// Records each change of a database with SQLite's session extension.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "db/sqlite/database.hpp"

struct sqlite3_session;

namespace blomers::db {

/// Appends `part` behind its length.
void append_part(std::string& bytes, std::string_view part);
/// Takes the first such part from `bytes`; nothing, and no change, unless it is whole.
std::optional<std::string_view> take_part(std::string_view& bytes);

/// The extension leaves out tables with no primary key, and the counters of AUTOINCREMENT. Those are
/// recorded whole whenever they change, so they must be small.
class ChangeRecorder final : private TransactionObserver {
 public:
  struct Events {
    /// Called just before a transaction commits, so that a copy can sync at the same time. If the commit
    /// fails, it is called again with the inverse.
    std::function<void(std::string_view changes)> changed;
    /// A statement is committing outside any transaction. `flush` gives its changes, once it is over.
    std::function<void()> flush_needed;
  };

  /// Not during a transaction or a query.
  ChangeRecorder(Database& database, Events events);
  ChangeRecorder(const ChangeRecorder&) = delete;
  ChangeRecorder& operator=(const ChangeRecorder&) = delete;
  ~ChangeRecorder() override;

  /// Calls `changed` if `flush_needed` has been called since the last time.
  void flush();

  /// The tables that are recorded whole.
  std::set<std::string> keyless_tables() const;

 private:
  struct Changes {
    std::string changeset;
    std::set<std::string> whole_tables;
  };

  void beginning() override;
  void committing() override;
  void ended(bool committed) override;

  void start_session();
  Changes take_changes();
  std::string rows_of(const std::string& table) const;
  std::string encode(const Changes& changes) const;
  /// If `make` throws, the changes are ones that no copy accepts.
  void report(const std::function<Changes()>& make) const;

  Database& database_;
  Events events_;
  std::map<std::string, std::string> row_queries_;  ///< for each keyless table
  std::set<std::string> touched_;                   ///< of those
  std::string counters_;                            ///< as last recorded
  std::unique_ptr<sqlite3_session, void (*)(sqlite3_session*)> session_;
  std::optional<Changes> committing_;
  bool in_transaction_ = false;
  bool needs_flush_ = false;
};

}  // namespace blomers::db
