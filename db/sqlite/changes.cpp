#include "db/sqlite/changes.hpp"

#include <endian.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <cstring>
#include <utility>

#include "core/log.hpp"

namespace blomers::db {
namespace {

const std::string counters_table = "sqlite_sequence";

/// Gives each keyless table, and a query for its rows as the VALUES of an INSERT.
constexpr std::string_view keyless_tables_query = R"sql(
  SELECT t.name, format('SELECT group_concat(''('' || %s || '')'') FROM (SELECT * FROM "%w" ORDER BY rowid)',
                        group_concat(format('quote("%w")', c.name), ' || '','' || '), t.name)
  FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'
  GROUP BY t.name HAVING max(c.pk) = 0
)sql";

/// Takes over a buffer that SQLite has filled.
std::string changeset_from(int status, void* buffer, int size) {
  const std::unique_ptr<void, void (*)(void*)> owned(buffer, sqlite3_free);
  if (status != SQLITE_OK)
    throw StoreError(StoreFault::other, fmt::format("cannot record a change: {}", sqlite3_errstr(status)));
  return size > 0 ? std::string(static_cast<const char*>(buffer), size) : "";
}

std::string inverse_of(const std::string& changeset) {
  int size = 0;
  void* buffer = nullptr;
  const int status =
      sqlite3changeset_invert(static_cast<int>(changeset.size()), changeset.data(), &size, &buffer);
  return changeset_from(status, buffer, size);
}

}  // namespace

void append_part(std::string& bytes, std::string_view part) {
  const std::uint64_t size = htole64(part.size());
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
}

std::optional<std::string_view> take_part(std::string_view& bytes) {
  std::uint64_t size = 0;
  if (bytes.size() < sizeof size) return std::nullopt;
  std::memcpy(&size, bytes.data(), sizeof size);
  size = le64toh(size);
  if (size > bytes.size() - sizeof size) return std::nullopt;
  const std::string_view part = bytes.substr(sizeof size, size);
  bytes.remove_prefix(sizeof size + size);
  return part;
}

ChangeRecorder::ChangeRecorder(Database& database, Events events)
    : database_(database), events_(std::move(events)), session_(nullptr, sqlite3session_delete) {
  for (Statement row = database.query(keyless_tables_query); row.next();)
    row_queries_[row.text(0)] = row.text(1);
  start_session();
  // A "DELETE FROM table" that was prepared with no session would clear the table unseen.
  database.statements_.clear();
  counters_ = rows_of(counters_table);
  database.observer_ = this;
  const auto on_commit = [](void* context) {
    auto& self = *static_cast<ChangeRecorder*>(context);
    if (!self.in_transaction_ && !std::exchange(self.needs_flush_, true))
      log::failures_of(self.events_.flush_needed);
    return 0;
  };
  sqlite3_commit_hook(database.connection_.get(), on_commit, this);
}

ChangeRecorder::~ChangeRecorder() {
  sqlite3_commit_hook(database_.connection_.get(), nullptr, nullptr);
  database_.observer_ = nullptr;
}

void ChangeRecorder::flush() {
  if (std::exchange(needs_flush_, false)) report([this] { return take_changes(); });
}

std::set<std::string> ChangeRecorder::keyless_tables() const {
  std::set<std::string> names;
  for (const auto& [name, query] : row_queries_) names.insert(name);
  return names;
}

void ChangeRecorder::beginning() {
  flush();
}

void ChangeRecorder::committing() {
  in_transaction_ = true;
  Changes changes = take_changes();
  if (changes.changeset.empty() && changes.whole_tables.empty()) return;
  events_.changed(encode(committing_.emplace(std::move(changes))));
}

void ChangeRecorder::ended(bool committed) {
  in_transaction_ = false;
  const std::optional<Changes> sent = std::exchange(committing_, std::nullopt);
  if (committed || !sent) return;
  counters_.clear();
  report([&] { return Changes{inverse_of(sent->changeset), sent->whole_tables}; });
}

void ChangeRecorder::start_session() {
  sqlite3_session* session = nullptr;
  if (sqlite3session_create(database_.connection_.get(), "main", &session) != SQLITE_OK)
    throw std::bad_alloc();
  session_.reset(session);
  const auto has_key = [](void* context, const char* table) {
    auto& self = *static_cast<ChangeRecorder*>(context);
    if (!self.row_queries_.contains(table)) return 1;
    self.touched_.emplace(table);
    return 0;
  };
  sqlite3session_table_filter(session, has_key, this);
}

ChangeRecorder::Changes ChangeRecorder::take_changes() {
  int size = 0;
  void* buffer = nullptr;
  const int status = sqlite3session_changeset(session_.get(), &size, &buffer);
  start_session();
  Changes changes{changeset_from(status, buffer, size), std::exchange(touched_, {})};
  if (std::string counters = rows_of(counters_table); counters != counters_) {
    counters_ = std::move(counters);
    changes.whole_tables.insert(counters_table);
  }
  return changes;
}

std::string ChangeRecorder::rows_of(const std::string& table) const {
  const auto query = row_queries_.find(table);
  if (query == row_queries_.end()) return "";
  Statement row = database_.query(query->second);
  return row.next() && !row.is_null(0) ? row.text(0) : "";
}

std::string ChangeRecorder::encode(const Changes& changes) const {
  std::string bytes;
  append_part(bytes, changes.changeset);
  for (const std::string& table : changes.whole_tables) {
    append_part(bytes, table);
    append_part(bytes, rows_of(table));
  }
  return bytes;
}

void ChangeRecorder::report(const std::function<Changes()>& make) const {
  std::string bytes;
  log::failures_of([&] { bytes = encode(make()); });
  events_.changed(bytes);
}

}  // namespace blomers::db
