#include "db/alerts/alert_store.hpp"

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

}  // namespace blomers::db
