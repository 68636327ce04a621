#include "db/federation/site_store.hpp"

namespace blomers::db {
namespace {

std::vector<std::string> first_column(Statement rows) {
  std::vector<std::string> texts;
  while (rows.next()) texts.push_back(rows.text(0));
  return texts;
}

std::string_view name_of(Promise kind) {
  return kind == Promise::guaranteed ? "guaranteed" : "guest";
}

}  // namespace

std::vector<PeerRow> SiteStore::peers() {
  std::vector<PeerRow> peers;
  for (Statement row = database_.query("SELECT address, contact, passport FROM peers"); row.next();)
    peers.push_back({row.text(0), row.text(1), row.text(2)});
  return peers;
}

void SiteStore::save_peer(const PeerRow& peer) {
  database_.run("INSERT OR REPLACE INTO peers VALUES (?, ?, ?)", peer.address, peer.contact, peer.passport);
}

std::vector<std::string> SiteStore::neighbours() {
  return first_column(database_.query("SELECT contact FROM neighbours"));
}

void SiteStore::save_neighbours(const std::vector<std::string>& contacts) {
  database_.transaction([&] {
    database_.run("DELETE FROM neighbours");
    for (const std::string& contact : contacts) database_.run("INSERT INTO neighbours VALUES (?)", contact);
  });
}

void SiteStore::forget_peers_and_neighbours() {
  database_.transaction([&] { database_.execute("DELETE FROM peers; DELETE FROM neighbours"); });
}

void SiteStore::save_agreement(const std::string& key, std::int64_t job,
                               std::optional<Timestamp> needed_until, const std::string& body) {
  database_.run(
      "INSERT INTO agreements (key, job, needed_until, body) VALUES (?1, ?2, ?3, ?4)"
      " ON CONFLICT DO UPDATE SET job = ?2, needed_until = ?3, body = ?4",
      key, job, needed_until ? std::optional(unix_seconds(*needed_until)) : std::nullopt, body);
}

std::vector<std::string> SiteStore::agreements_needed(Timestamp now) {
  return first_column(database_.query(
      "SELECT body FROM agreements WHERE needed_until IS NULL OR needed_until > ? ORDER BY id",
      unix_seconds(now)));
}

std::vector<std::string> SiteStore::latest_agreements(int count) {
  return first_column(database_.query(
      "SELECT body FROM agreements JOIN jobs ON jobs.id = job ORDER BY agreements.id DESC LIMIT ?", count));
}

std::optional<std::string> SiteStore::latest_agreement_of(std::int64_t job) {
  Statement row = database_.query("SELECT body FROM agreements WHERE job = ? ORDER BY id DESC LIMIT 1", job);
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

std::int64_t SiteStore::job_under(const std::string& key) {
  Statement row = database_.query("SELECT job FROM agreements WHERE key = ?", key);
  return row.next() ? row.integer(0) : 0;
}

void SiteStore::prune_agreements(Timestamp now) {
  database_.run("DELETE FROM agreements WHERE needed_until < ? AND job NOT IN (SELECT id FROM jobs)",
                unix_seconds(now));
}

void SiteStore::save_promise(std::int64_t job, Promise kind, Timestamp due) {
  database_.run("INSERT OR IGNORE INTO promises VALUES (?, ?, ?)", job, name_of(kind), unix_seconds(due));
}

PromiseCount SiteStore::count_promises(Promise kind, Timestamp now) {
  Statement row = database_.query(
      "SELECT count(*) FILTER (WHERE ended <= due AND outcome IN ('done', 'failed')),"
      " count(*) FILTER (WHERE coalesce(ended, ?) > due OR outcome = 'returned')"
      " FROM promises JOIN jobs ON jobs.id = job WHERE kind = ?",
      unix_seconds(now), name_of(kind));
  row.next();
  return {row.integer(0), row.integer(1)};
}

}  // namespace blomers::db
