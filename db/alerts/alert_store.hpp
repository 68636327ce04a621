// The alerts and silences that outlast a restart, in the scheduler's database.
#pragma once

#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

// Times are Unix seconds.
constexpr std::string_view alert_tables = R"sql(
  CREATE TABLE alerts (id INTEGER PRIMARY KEY, ended REAL, body TEXT NOT NULL);
  CREATE TABLE silences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    rule TEXT NOT NULL,
    until REAL NOT NULL,
    user TEXT NOT NULL,
    reason TEXT NOT NULL
  );
)sql";

struct SilenceRow {
  std::int64_t id = 0;
  std::string subject;
  std::string rule;
  Timestamp until;
  std::string user;
  std::string reason;
};

class AlertStore {
 public:
  explicit AlertStore(Database& database) : database_(database) {}

  /// Keeps every alert that fires, the newest of all, and the `kept` that ended last.
  void save_alert(std::int64_t id, std::optional<Timestamp> ended, const std::string& body, std::size_t kept);
  /// Their bodies, in the order in which they ended.
  std::vector<std::string> alerts();

  /// Gives its ID, and drops those that have expired by `now`.
  std::int64_t add_silence(const SilenceRow& silence, Timestamp now);
  /// False if there is none.
  bool remove_silence(std::int64_t id);
  std::vector<SilenceRow> silences();

 private:
  Database& database_;
};

}  // namespace blomers::db
