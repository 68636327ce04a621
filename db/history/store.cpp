#include "db/history/store.hpp"

#include <fmt/core.h>

namespace blomers::history {
namespace {

constexpr std::int32_t history_application_id = 0x626c6d68;  // "blmh"
constexpr std::array<std::string_view, 1> history_migrations{R"(
CREATE TABLE series (id INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT, name TEXT, unit INT, noted REAL,
  UNIQUE (node, name));
CREATE TABLE blocks (id INTEGER PRIMARY KEY, tier INT, node TEXT, resource INT, first REAL, last REAL,
  series BLOB, rows BLOB);
CREATE INDEX blocks_by_time ON blocks (tier, node, resource, last, first);
CREATE TABLE events (id INTEGER PRIMARY KEY, node TEXT, time REAL, kind INT, resource INT, item TEXT,
  value REAL, threshold REAL);
CREATE TABLE marks (tier INTEGER PRIMARY KEY, time REAL);
)"};

/// In `marks`, a tier's row says until when it was dropped, and this one when the store was trimmed.
constexpr int trim_mark = -1;
/// How often the `noted` column, a series' time of last use, is updated.
constexpr Seconds last_use_period = std::chrono::days{1};
/// Of the size cap, what is left for one save and SQLite's side files.
constexpr double headroom = 0.15;

db::Blob as_blob(std::string_view bytes) {
  return std::as_bytes(std::span(bytes));
}

std::string_view as_text(db::Blob blob) {
  return {reinterpret_cast<const char*>(blob.data()), blob.size()};
}

}  // namespace

Store::Store(const std::filesystem::path& file)
    : database_(file, {history_application_id, history_migrations}, db::Durability::checkpoints) {
  database_.execute("PRAGMA cache_size = 12");
}

void Store::save(const Batch& batch) {
  if (batch.blocks.empty() && batch.events.empty()) return;
  try {
    database_.transaction([&] {
      for (const Block& block : batch.blocks) {
        database_.run("REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", block.id, block.tier, block.node,
                      static_cast<int>(block.resource), unix_seconds(block.first), unix_seconds(block.last),
                      as_blob(series_ids(block)), as_blob(block.bytes));
      }
      for (const auto& [node, event] : batch.events) {
        database_.run("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", node, unix_seconds(event.time),
                      static_cast<int>(event.kind), static_cast<int>(event.resource), event.item, event.value,
                      event.threshold);
      }
    });
  } catch (const db::StoreError&) {
    known_.clear();  // it may name series that were rolled back
    throw;
  }
  checkpoint();
}

void Store::checkpoint() {
  try {
    database_.execute("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory");
  } catch (const db::StoreError& error) {
    // What was committed is still in the log. If the disk stays full, the next commit says so.
    if (error.fault() == db::StoreFault::damaged) throw;
  }
}

/// Each ID is a row of one cell.
const std::string& Store::series_ids(const Block& block) {
  KnownColumns& known = known_[{block.node, block.resource}];
  if (known.columns == block.columns && block.last < known.noted + last_use_period) return known.packed_ids;
  known = {block.columns, block.last};
  std::vector<Cell> previous;
  for (const reports::Series& series : *block.columns) {
    auto row = database_.query(
        "INSERT INTO series VALUES (NULL, ?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET noted = max(noted, ?4) RETURNING id",
        block.node, series.name, static_cast<int>(series.unit), unix_seconds(block.last));
    while (row.next()) pack_row(std::array{row.integer(0)}, previous, known.packed_ids);
  }
  return known.packed_ids;
}

void Store::trim(Timestamp now, const Retention& retention) {
  database_.transaction([&] {
    for (std::size_t tier = 0; tier < tiers.size(); ++tier)
      drop(tier, now - std::min(tiers[tier].keep, retention.keep));
    database_.run("DELETE FROM events WHERE time < ? OR id <= (SELECT max(id) FROM events) - ?",
                  unix_seconds(now - retention.keep), retention.size.count / 1000);
    database_.run("REPLACE INTO marks VALUES (?, ?)", trim_mark, unix_seconds(now));
    do {
      database_.run("DELETE FROM series WHERE noted < ?",
                    unix_seconds(dropped_until(tiers.size() - 1) - 2 * last_use_period));
      database_.execute("PRAGMA incremental_vacuum");
    } while (is_near_cap(retention.size) && drop_some_of_largest_tier());
  });
  known_.clear();
  checkpoint();
}

bool Store::is_near_cap(Bytes cap) {
  return static_cast<double>(size().count) > static_cast<double>(cap.count) * (1 - headroom);
}

bool Store::drop(std::size_t tier, Timestamp until) {
  database_.run(
      "INSERT INTO marks SELECT tier, max(last) FROM blocks WHERE tier = ? AND last <= ? GROUP BY tier "
      "ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
      tier, unix_seconds(until));
  return database_.run("DELETE FROM blocks WHERE tier = ? AND last <= ?", tier, unix_seconds(until)) > 0;
}

bool Store::drop_some_of_largest_tier() {
  std::size_t tier = 0;
  std::int64_t count = 0;
  if (auto largest =
          database_.query("SELECT tier, count(*) FROM blocks GROUP BY tier ORDER BY sum(length(rows)) DESC");
      largest.next()) {
    tier = static_cast<std::size_t>(largest.integer(0));
    count = largest.integer(1);
  }
  Timestamp until;
  if (auto tenth = database_.query("SELECT last FROM blocks WHERE tier = ? ORDER BY last LIMIT 1 OFFSET ?",
                                   tier, count / 10);
      tenth.next()) {
    until = from_unix_seconds(tenth.real(0));
  }
  return drop(tier, until);
}

Bytes Store::size() {
  return {database_.number("PRAGMA page_count") * database_.number("PRAGMA page_size")};
}

std::optional<Timestamp> Store::mark(int tier) {
  auto row = database_.query("SELECT time FROM marks WHERE tier = ?", tier);
  return row.next() ? std::optional(from_unix_seconds(row.real(0))) : std::nullopt;
}

std::optional<Timestamp> Store::trimmed_at() {
  return mark(trim_mark);
}

Timestamp Store::dropped_until(std::size_t tier) {
  return mark(static_cast<int>(tier)).value_or(Timestamp{});
}

std::vector<StoredSeries> Store::series(const std::string& node) {
  std::vector<StoredSeries> found;
  for (auto row = database_.query("SELECT id, name, unit FROM series WHERE node = ?", node); row.next();) {
    found.push_back({row.integer(0), {row.text(1), static_cast<reports::Unit>(row.integer(2))}});
  }
  return found;
}

void Store::read_blocks(const std::string& node, reports::Resource resource, std::size_t tier, Timestamp from,
                        Timestamp to, const std::function<void(const StoredBlock&)>& take) {
  auto row = database_.query(
      "SELECT id, series, rows FROM blocks WHERE tier = ? AND node = ? AND resource = ? AND last >= ? AND "
      "first <= ?",
      tier, node, static_cast<int>(resource), unix_seconds(from), unix_seconds(to));
  std::vector<Cell> ids;
  while (row.next()) {
    ids.clear();
    std::string_view packed = as_text(row.blob(1));
    for (std::array id{empty_cell}; unpack_row(packed, id);) ids.push_back(id[0]);
    take({row.integer(0), ids, as_text(row.blob(2))});
  }
}

std::vector<reports::Event> Store::events(const std::string& node, Timestamp from, Timestamp to,
                                          std::size_t limit) {
  auto row = database_.query(
      "SELECT kind, time, resource, item, value, threshold FROM events "
      "WHERE node = ? AND time BETWEEN ? AND ? AND kind BETWEEN 0 AND ? AND resource BETWEEN 0 AND ? "
      "ORDER BY id DESC LIMIT ?",
      node, unix_seconds(from), unix_seconds(to), static_cast<int>(reports::EventKind::recovered),
      reports::all_resources.size() - 1, limit);
  std::vector<reports::Event> found;
  while (row.next()) {
    found.push_back({static_cast<reports::EventKind>(row.integer(0)), from_unix_seconds(row.real(1)), "",
                     static_cast<reports::Resource>(row.integer(2)), row.text(3), row.real(4), row.real(5)});
  }
  return found;
}

}  // namespace blomers::history
