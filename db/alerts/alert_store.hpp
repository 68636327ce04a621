// What alerts keep over a restart, in the scheduler's database.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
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

constexpr std::string_view alert_rule_tables = R"sql(
  CREATE TABLE alert_rules (name TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;  -- the body is JSON
  CREATE TABLE anomaly_states (node TEXT PRIMARY KEY NOT NULL, state BLOB NOT NULL);   -- doubles
  CREATE INDEX failed_jobs ON jobs (ended) WHERE outcome = 'failed';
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

  /// The changes to rules, by name.
  void save_rule(const std::string& name, const std::string& body);
  void remove_rule(const std::string& name);
  std::vector<std::pair<std::string, std::string>> rules();

  /// What the anomaly detector has learned, by the node's ID.
  void save_anomaly_state(const std::string& node, std::span<const double> state);
  void remove_anomaly_state(const std::string& node);
  void read_anomaly_states(const std::function<void(const std::string&, std::span<const double>)>& take);

  /// The IDs of the latest `count` jobs to have failed after `since`.
  std::vector<std::int64_t> failed_jobs(Timestamp since, std::size_t count);

 private:
  Database& database_;
};

}  // namespace blomers::db
