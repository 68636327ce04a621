#include "db/scheduler/audit_log.hpp"

#include <algorithm>

namespace blomers::db {

void AuditLog::append(const AuditEntry& entry) {
  database_.run("INSERT INTO audit (time, user, address, action, subject) VALUES (?, ?, ?, ?, ?)",
                unix_seconds(entry.time), entry.user, entry.address, entry.action, entry.subject);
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

void AuditLog::prune(Timestamp before) {
  database_.run("DELETE FROM audit WHERE time < ?", unix_seconds(before));
}

}  // namespace blomers::db
