#include "db/alerts/alert_store.hpp"

#include <algorithm>

namespace blomers::db {

void AlertStore::save_alert(std::int64_t id, std::optional<Timestamp> ended, const std::string& body,
                            std::size_t kept) {
  database_.run("INSERT OR REPLACE INTO alerts VALUES (?, ?, ?)", id,
                ended ? std::optional(unix_seconds(*ended)) : std::nullopt, body);
  if (!ended) return;
  database_.run(
      "DELETE FROM alerts WHERE id < (SELECT max(id) FROM alerts) AND id IN "
      "(SELECT id FROM alerts WHERE ended NOT NULL ORDER BY ended DESC LIMIT -1 OFFSET ?)",
      kept);
}

std::vector<std::string> AlertStore::alerts() {
  std::vector<std::string> bodies;
  for (Statement row = database_.query("SELECT body FROM alerts ORDER BY ended, id"); row.next();)
    bodies.push_back(row.text(0));
  return bodies;
}

std::int64_t AlertStore::add_silence(const SilenceRow& silence, Timestamp now) {
  database_.run("DELETE FROM silences WHERE until <= ?", unix_seconds(now));
  database_.run("INSERT INTO silences VALUES (NULL, ?, ?, ?, ?, ?)", silence.subject, silence.rule,
                unix_seconds(silence.until), silence.user, silence.reason);
  return database_.last_row_id();
}

bool AlertStore::remove_silence(std::int64_t id) {
  return database_.run("DELETE FROM silences WHERE id = ?", id) > 0;
}

std::vector<SilenceRow> AlertStore::silences() {
  std::vector<SilenceRow> rows;
  for (Statement row = database_.query("SELECT * FROM silences ORDER BY id"); row.next();)
    rows.push_back(
        {row.integer(0), row.text(1), row.text(2), from_unix_seconds(row.real(3)), row.text(4), row.text(5)});
  return rows;
}

void AlertStore::save_rule(const std::string& name, const std::string& body) {
  database_.run("INSERT OR REPLACE INTO alert_rules VALUES (?, ?)", name, body);
}

void AlertStore::remove_rule(const std::string& name) {
  database_.run("DELETE FROM alert_rules WHERE name = ?", name);
}

std::vector<std::pair<std::string, std::string>> AlertStore::rules() {
  std::vector<std::pair<std::string, std::string>> rows;
  for (Statement row = database_.query("SELECT name, body FROM alert_rules ORDER BY name"); row.next();)
    rows.emplace_back(row.text(0), row.text(1));
  return rows;
}

void AlertStore::save_anomaly_state(const std::string& node, std::span<const double> state) {
  database_.run("INSERT OR REPLACE INTO anomaly_states VALUES (?, ?)", node, std::as_bytes(state));
}

void AlertStore::remove_anomaly_state(const std::string& node) {
  database_.run("DELETE FROM anomaly_states WHERE node = ?", node);
}

void AlertStore::read_anomaly_states(
    const std::function<void(const std::string&, std::span<const double>)>& take) {
  for (Statement row = database_.query("SELECT node, state FROM anomaly_states"); row.next();) {
    const Blob bytes = row.blob(1);
    std::vector<double> state(bytes.size() / sizeof(double));
    std::ranges::copy(bytes.first(state.size() * sizeof(double)),
                      std::as_writable_bytes(std::span(state)).begin());
    take(row.text(0), state);
  }
}

std::vector<std::int64_t> AlertStore::failed_jobs(Timestamp since, std::size_t count) {
  std::vector<std::int64_t> ids;
  Statement row = database_.query(
      "SELECT id FROM jobs WHERE outcome = 'failed' AND ended > ? ORDER BY ended DESC LIMIT ?",
      unix_seconds(since), count);
  while (row.next()) ids.push_back(row.integer(0));
  return ids;
}

}  // namespace blomers::db
