#include "db/scheduler/audit_log.hpp"

#include <algorithm>

namespace blomers::db {

std::int64_t AuditLog::append(const AuditEntry& entry) {
  database_.run("INSERT INTO audit (time, user, address, action, subject) VALUES (?, ?, ?, ?, ?)",
                unix_seconds(entry.time), entry.user, entry.address, entry.action, entry.subject);
  return database_.last_row_id();
}

void AuditLog::amend(std::int64_t id, const std::string& action, const std::string& subject) {
  database_.run("UPDATE audit SET action = ?, subject = ? WHERE id = ?", action, subject, id);
}

std::vector<AuditEntry> AuditLog::latest(int count) {
  std::vector<AuditEntry> entries;
  Statement row = database_.query(
      "SELECT time, user, address, action, subject FROM audit ORDER BY id DESC LIMIT ?", count);
  while (row.next())
    entries.push_back({from_unix_seconds(row.real(0)), row.text(1), row.text(2), row.text(3), row.text(4)});
  std::ranges::reverse(entries);
  return entries;
}

bool AuditLog::prune(Timestamp before) {
  // The oldest entries have the lowest IDs, so only a few need be looked at.
  return database_.run(
             "DELETE FROM audit WHERE id IN (SELECT id FROM audit ORDER BY id LIMIT 2000) AND time < ?",
             unix_seconds(before)) > 0;
}

}  // namespace blomers::db
