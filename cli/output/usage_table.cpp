#include "cli/output/usage_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

std::string count_cell(double count) {
  return fmt::format("{:.0f}", count);
}

/// In hours and not days, as sites count it.
std::string time_cell(double seconds) {
  return seconds < 3600 ? format_duration(Seconds{std::round(seconds * 10) / 10})
                        : fmt::format("{:.1f}h", seconds / 3600);
}

std::string percent_cell(double share) {
  return fmt::format("{:.0f}%", 100 * share);
}

std::string size_cell(double bytes) {
  return bytes > 0 ? format_bytes({std::llround(bytes)}) : "none";
}

std::string energy_cell(double joules) {
  const double watt_hours = joules / 3600;
  return watt_hours < 999.5 ? fmt::format("{:.3g} Wh", watt_hours)
                            : fmt::format("{:.1f} kWh", watt_hours / 1000);
}

struct UsageColumn {
  const char* key;
  const char* heading;  ///< null if only CSV has it
  std::string (*text)(double);
  bool optional = false;  ///< the table has it only if its total is above 0
};

constexpr std::array<UsageColumn, 11> usage_columns{{{"attempts", ">RUNS", count_cell},
                                                     {"failed", ">FAILED", count_cell},
                                                     {"run_seconds", nullptr, nullptr},
                                                     {"core_seconds", ">CORES HELD", time_cell},
                                                     {"cpu_seconds", ">CPU USED", time_cell},
                                                     {"cpu_share", ">BUSY", percent_cell},
                                                     {"asked_memory_bytes", ">MEMORY ASKED", size_cell},
                                                     {"peak_memory_bytes", ">PEAK", size_cell},
                                                     {"gpu_seconds", ">GPUS HELD", time_cell, true},
                                                     {"energy_joules", ">ENERGY", energy_cell, true},
                                                     {"energy_coverage", nullptr, nullptr}}};

}  // namespace

std::string usage_table(const Json& report, const std::vector<std::string>& keys) {
  const auto local_time = [&](const char* key) {
    return format_local_time(from_unix_seconds(report.value(key, 0.0)));
  };
  const std::string scope = fmt::format(
      "{} from {} to {}", report.contains("user") ? " by " + printable(report.value("user", "")) : "",
      local_time("since"), local_time("until"));
  if (member(report, "rows").empty()) return fmt::format("Nothing was run{}.\n", scope);
  const Json& total = member(report, "total");
  std::vector<std::string> headings = keys;
  for (std::string& heading : headings)
    std::ranges::transform(heading, heading.begin(),
                           [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
  std::vector<UsageColumn> columns;
  for (const UsageColumn& column : usage_columns) {
    if (column.heading == nullptr || (column.optional && total.value(column.key, 0.0) <= 0)) continue;
    columns.push_back(column);
    headings.emplace_back(column.heading);
  }
  Table table(headings);
  const auto add_row = [&](const Json& row, const char* label) {
    std::vector<std::string> cells;
    cells.reserve(headings.size());
    for (const std::string& key : keys) cells.push_back(row.value(key, cells.empty() ? label : ""));
    for (const UsageColumn& column : columns)
      cells.push_back(row.contains(column.key) ? column.text(row.value(column.key, 0.0)) : "-");
    table.add(cells);
  };
  for (const Json& row : member(report, "rows")) add_row(row, "");
  if (member(report, "rows").size() > 1) add_row(total, "(all)");
  std::string text = fmt::format("Used{}\n\n{}", scope, table.to_string());
  if (const double coverage = total.value("energy_coverage", 1.0); coverage < 0.95)
    text += fmt::format("\nEnergy was measured for {} of the run time.\n", percent_cell(coverage));
  return text;
}

std::string usage_csv(const Json& report, const std::vector<std::string>& keys) {
  std::vector<std::string> names = keys;
  for (const UsageColumn& column : usage_columns) names.emplace_back(column.key);
  std::string text = fmt::format("{}\n", fmt::join(names, ","));
  for (const Json& row : member(report, "rows")) {
    std::vector<std::string> fields;
    for (const std::string& name : names) {
      const Json& value = member(row, name);
      fields.push_back(value.is_string() ? csv_field(value.get<std::string>())
                       : value.is_null() ? ""
                                         : dump_json(value));
    }
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

}  // namespace blomers::cli
