// Who changed what, and when.
#pragma once

#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct AuditEntry {
  Timestamp time;
  std::string user;
  std::string address;
  std::string action;  ///< the method's name, and an ending such as ".refused" unless it succeeded
  std::string subject;
};

class AuditLog {
 public:
  explicit AuditLog(Database& database) : database_(database) {}

  /// Gives its ID.
  std::int64_t append(const AuditEntry& entry);
  /// For an entry that had to be written before the outcome was known.
  void amend(std::int64_t id, const std::string& action, const std::string& subject);
  /// The latest `count`, oldest first.
  std::vector<AuditEntry> latest(int count);
  /// Deletes some of the entries from before this. False once none is left.
  bool prune(Timestamp before);

 private:
  Database& database_;
};

}  // namespace blomers::db
