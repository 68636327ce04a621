#include "db/journal/promise_store.hpp"

namespace blomers::db {
namespace {

std::string_view name_of(Promise kind) {
  return kind == Promise::guaranteed ? "guaranteed" : "guest";
}

}  // namespace

void PromiseStore::save_promise(std::int64_t job, Promise kind, Timestamp due) {
  database_.run("INSERT OR IGNORE INTO promises VALUES (?, ?, ?)", job, name_of(kind), unix_seconds(due));
}

std::optional<Timestamp> PromiseStore::due(std::int64_t job, Promise kind) {
  Statement row = database_.query("SELECT due FROM promises WHERE job = ? AND kind = ?", job, name_of(kind));
  return row.next() ? std::optional(from_unix_seconds(row.real(0))) : std::nullopt;
}

PromiseCount PromiseStore::count_promises(Promise kind, Timestamp now) {
  Statement row = database_.query(
      "SELECT count(*) FILTER (WHERE ended <= due AND outcome IN ('done', 'failed')),"
      " count(*) FILTER (WHERE coalesce(ended, ?) > due OR outcome = 'returned')"
      " FROM promises JOIN jobs ON jobs.id = job WHERE kind = ?",
      unix_seconds(now), name_of(kind));
  row.next();
  return {row.integer(0), row.integer(1)};
}

void PromiseStore::save_promised_end(std::int64_t job, const PromisedEnd& end) {
  database_.run("INSERT OR IGNORE INTO promised_ends VALUES (?, ?, ?, ?, ?)", job, unix_seconds(end.made),
                unix_seconds(end.optimistic), unix_seconds(end.expected), unix_seconds(end.cautious));
}

std::optional<PromisedEnd> PromiseStore::promised_end(std::int64_t job) {
  Statement row =
      database_.query("SELECT made, optimistic, expected, cautious FROM promised_ends WHERE job = ?", job);
  if (!row.next()) return std::nullopt;
  const auto time = [&row](int column) { return from_unix_seconds(row.real(column)); };
  return PromisedEnd{time(0), time(1), time(2), time(3)};
}

}  // namespace blomers::db
