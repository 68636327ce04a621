#include "db/journal/usage_store.hpp"

#include <array>

namespace blomers::db {
namespace {

/// In the order of the table's columns.
constexpr std::array usage_fields{&Usage::attempts,       &Usage::failed,          &Usage::seconds,
                                  &Usage::core_seconds,   &Usage::gpu_seconds,     &Usage::cpu_seconds,
                                  &Usage::cpu_measured,   &Usage::asked_memory,    &Usage::asked_memory_known,
                                  &Usage::peak_memory,    &Usage::memory_measured, &Usage::joules,
                                  &Usage::energy_measured};

constexpr std::string_view usage_sums = R"sql(
  sum(attempts), sum(failed), sum(seconds), sum(core_seconds), sum(gpu_seconds), sum(cpu_seconds),
  sum(cpu_measured), sum(asked_memory), sum(asked_memory_known), sum(peak_memory), sum(memory_measured),
  sum(joules), sum(energy_measured)
)sql";

std::vector<UsageRow> usage_rows_of(Statement found) {
  std::vector<UsageRow> rows;
  while (found.next()) {
    UsageRow& row =
        rows.emplace_back(UsageRow{from_unix_seconds(found.real(0)), found.text(1), found.text(2)});
    int column = 3;
    for (const auto field : usage_fields) row.usage.*field = found.real(column++);
  }
  return rows;
}

}  // namespace

void Usage::add(const Usage& other, double times) {
  for (const auto field : usage_fields) this->*field += other.*field * times;
}

void UsageStore::add(const UsageRow& row) {
  Statement insert = database_.query(R"sql(
    INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
    ON CONFLICT DO UPDATE SET
      attempts = attempts + ?4, failed = failed + ?5, seconds = seconds + ?6, core_seconds = core_seconds + ?7,
      gpu_seconds = gpu_seconds + ?8, cpu_seconds = cpu_seconds + ?9, cpu_measured = cpu_measured + ?10,
      asked_memory = asked_memory + ?11, asked_memory_known = asked_memory_known + ?12,
      peak_memory = peak_memory + ?13, memory_measured = memory_measured + ?14, joules = joules + ?15,
      energy_measured = energy_measured + ?16
  )sql",
                                     unix_seconds(row.hour), row.user, row.node);
  int position = 4;
  for (const auto field : usage_fields) insert.bind(position++, row.usage.*field);
  insert.next();
}

std::vector<UsageRow> UsageStore::sums(const UsageQuery& query) const {
  const std::string sql =
      "SELECT iif(?1, hour, 0), iif(?2, user, ''), iif(?3, node, ''), " + std::string(usage_sums) + R"sql(
    FROM usage WHERE hour >= ?4 AND hour < ?5 AND user = coalesce(?6, user) AND node = coalesce(?7, node)
    GROUP BY 1, 2, 3
  )sql";
  return usage_rows_of(database_.query(sql, query.by_hour, query.by_user, query.by_node,
                                       unix_seconds(query.from), unix_seconds(query.until), query.user,
                                       query.node));
}

void UsageStore::merge_hours(Timestamp from, Timestamp until) {
  const std::string day = "unixepoch(hour, 'unixepoch', 'localtime', 'start of day', 'utc')";
  const std::string later_hours = " FROM usage WHERE hour >= ? AND hour < ? AND hour > " + day;
  const std::vector<UsageRow> days = usage_rows_of(database_.query(
      "SELECT " + day + ", user, node, " + std::string(usage_sums) + later_hours + " GROUP BY 1, 2, 3",
      unix_seconds(from), unix_seconds(until)));
  database_.run("DELETE" + later_hours, unix_seconds(from), unix_seconds(until));
  for (const UsageRow& row : days) add(row);
}

}  // namespace blomers::db
