#include "db/history/store.hpp"

#include <fmt/core.h>

#include "reports/formats/event_json.hpp"
#include "reports/top_events.hpp"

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

constexpr std::int32_t copy_application_id = 0x626c6d63;  // "blmc"
constexpr std::array<std::string_view, 2> copy_migrations{history_migrations[0], R"(
CREATE INDEX events_by_time ON events (node, time);
CREATE TABLE holes (id INTEGER PRIMARY KEY AUTOINCREMENT, node TEXT, kind INT, resource INT, since REAL,
  until REAL);
CREATE TABLE last_reports (node TEXT, resource INT, time REAL, report TEXT, PRIMARY KEY (node, resource));
)"};

/// In `marks`, a tier's row says until when it was dropped, and this one when the store was trimmed.
constexpr int trim_mark = -1;
/// How often the `noted` column, a series' time of last use, is updated.
constexpr Seconds last_use_period = std::chrono::days{1};
/// Of the size cap, what is left for one save and SQLite's side files.
constexpr double headroom = 0.15;

constexpr int top_kind = static_cast<int>(reports::EventKind::top);
/// After this time, an hour keeps only two `top` events: its peaks of processor time and of memory.
constexpr Seconds all_tops_kept = std::chrono::days{7};

db::Blob as_blob(std::string_view bytes) {
  return std::as_bytes(std::span(bytes));
}

std::string_view as_text(db::Blob blob) {
  return {reinterpret_cast<const char*>(blob.data()), blob.size()};
}

}  // namespace

Bytes read_size_cap(const std::string& text) {
  const Bytes size = parse_bytes(text);
  if (size < Bytes{1'000'000}) throw InputError("the history needs at least 1MB");
  return size;
}

Store::Store(const std::filesystem::path& file, StoreKind kind)
    : kind_(kind),
      database_(file,
                kind == StoreKind::own ? db::Schema{history_application_id, history_migrations}
                                       : db::Schema{.application_id = copy_application_id,
                                                    .migrations = copy_migrations,
                                                    .holds_secrets = true},
                db::Durability::checkpoints) {
  if (kind == StoreKind::own) database_.execute("PRAGMA cache_size = 12");
}

void Store::save(const Batch& batch) {
  if (batch.blocks.empty() && batch.events.empty()) return;
  transaction([&] {
    for (const Block& block : batch.blocks) put(block);
    for (const NodeEvent& entry : batch.events) put(entry);
  });
  checkpoint();
}

void Store::transaction(const std::function<void()>& work) {
  try {
    database_.transaction(work);
  } catch (const db::StoreError&) {
    known_.clear();  // it may name series that were rolled back
    throw;
  }
}

void Store::put(const Block& block) {
  database_.run("REPLACE INTO blocks VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)", block.id, block.tier,
                block.node, static_cast<int>(block.resource), unix_seconds(block.first),
                unix_seconds(block.last), as_blob(series_ids(block)), as_blob(block.bytes));
}

/// A `top` event's row has all of it as JSON in `item`, and its largest consumer's memory in `threshold`.
void Store::put(const NodeEvent& entry) {
  const reports::Event& event = entry.event;
  database_.run("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", entry.node, unix_seconds(event.time),
                static_cast<int>(event.kind), static_cast<int>(event.resource),
                event.top ? reports::event_text(event) : event.item, event.value,
                event.top ? static_cast<double>(reports::largest_memory(*event.top).count) : event.threshold);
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
    trim_events(now, retention);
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

void Store::trim_events(Timestamp now, const Retention& retention) {
  database_.run("DELETE FROM events WHERE time < ?", unix_seconds(now - retention.keep));
  database_.run(
      "DELETE FROM events WHERE id IN (SELECT id FROM (SELECT id, "
      "row_number() OVER (PARTITION BY node, CAST(time / 3600 AS INT) ORDER BY value DESC) AS by_processors, "
      "row_number() OVER (PARTITION BY node, CAST(time / 3600 AS INT) ORDER BY threshold DESC, value DESC) "
      "AS by_memory "
      "FROM events WHERE kind = ? AND time < ?) WHERE by_processors > 1 AND by_memory > 1)",
      top_kind, unix_seconds(now - all_tops_kept));
  // Each sort has its own share of the size cap, so that `top` events never push out the others.
  for (const auto& [tops, bytes_for_each] : {std::pair{0, 1000}, std::pair{1, 4000}}) {
    database_.run(
        "DELETE FROM events WHERE (kind = ?1) = ?2 AND id <= "
        "(SELECT id FROM events WHERE (kind = ?1) = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)",
        top_kind, tops, retention.size.count / bytes_for_each);
  }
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

void Store::note_dropped(std::size_t tier, Timestamp until) {
  database_.run("INSERT INTO marks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = ?2 WHERE time < ?2", tier,
                unix_seconds(until));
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

std::optional<Block> Store::block_before(const Block& like, Timestamp time) {
  Block block = like;
  block.last = time;
  const std::string_view ids = series_ids(block);
  auto row = database_.query(
      "SELECT id, first, last, series, rows FROM blocks "
      "WHERE tier = ? AND node = ? AND resource = ? AND last <= ? ORDER BY last DESC LIMIT 1",
      like.tier, like.node, static_cast<int>(like.resource), unix_seconds(time));
  if (!row.next() || as_text(row.blob(3)) != ids) return std::nullopt;
  block.id = row.integer(0);
  block.first = from_unix_seconds(row.real(1));
  block.last = from_unix_seconds(row.real(2));
  block.bytes = as_text(row.blob(4));
  return block;
}

std::vector<reports::Event> Store::events(const std::string& node, Timestamp from, Timestamp to,
                                          std::size_t limit, reports::EventChoice choice) {
  const bool tops = choice == reports::EventChoice::top;
  auto row = database_.query(
      fmt::format(
          "SELECT kind, time, resource, item, value, threshold FROM events "
          "WHERE node = ? AND time BETWEEN ? AND ? AND kind BETWEEN ? AND ? AND resource BETWEEN 0 AND ? "
          "ORDER BY {}id DESC LIMIT ?",
          kind_ == StoreKind::copy ? "time DESC, " : ""),
      node, unix_seconds(from), unix_seconds(to), tops ? top_kind : 0, tops ? top_kind : top_kind - 1,
      reports::all_resources.size() - 1, limit);
  std::vector<reports::Event> found;
  while (row.next()) {
    if (tops) {
      if (auto event = reports::parse_event(row.text(3))) found.push_back(*std::move(event));
      continue;
    }
    found.push_back({static_cast<reports::EventKind>(row.integer(0)), from_unix_seconds(row.real(1)), "",
                     static_cast<reports::Resource>(row.integer(2)), row.text(3), row.real(4), row.real(5)});
  }
  return found;
}

}  // namespace blomers::history
