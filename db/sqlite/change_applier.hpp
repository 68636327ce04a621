// Applies what a ChangeRecorder has recorded to a copy of its database.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "db/sqlite/database.hpp"

namespace blomers::db {

/// It stands in for sqlite3changeset_apply, which compiles several statements for each table at each call.
/// That takes longer than a sync, and the primary's clients wait for it.
class ChangeApplier {
 public:
  /// Turns off the database's foreign keys and triggers, since their effects are among the changes.
  explicit ChangeApplier(Database& database);

  /// In the caller's transaction. Gives the tables that changed. Throws an Error if the changes do not fit
  /// the database, which is then no longer a copy.
  std::set<std::string> apply(std::string_view changes);

 private:
  void apply_rows(std::string_view changeset, int operation, std::set<std::string>& tables);

  Database& database_;
  std::map<std::string, std::vector<std::string>, std::less<>> columns_;  ///< by table, quoted
};

}  // namespace blomers::db
