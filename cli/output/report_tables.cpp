#include "cli/output/report_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "reports/resource.hpp"

namespace blomers::cli {
namespace {

struct ReportColumn {
  std::string_view heading;
  std::string_view field;
  std::string_view unit;  ///< empty for text
};

/// The columns of a resource's own fields, or of one of its lists.
struct ReportLayout {
  std::string_view resource;
  std::string_view list;
  std::vector<ReportColumn> columns;
};

std::vector<ReportLayout> snapshot_layouts() {
  constexpr std::string_view rate = "bytes_per_second";
  const ReportColumn status{"STATUS", "status"};
  const ReportColumn used{"USED", "used", "share"};
  const ReportColumn total{"TOTAL", "total_bytes", "bytes"};
  const ReportColumn available{"AVAILABLE", "available_bytes", "bytes"};
  const ReportColumn pressure{"PRESSURE", "pressure_some", "share"};
  const ReportColumn read{"READ", "read_bytes_per_second", rate};
  const ReportColumn write{"WRITE", "write_bytes_per_second", rate};
  const ReportColumn count{"PROCESSES", "processes", "count"};
  const ReportColumn cores{"CORES", "cores", "cores"};
  const ReportColumn memory{"MEMORY", "memory_bytes", "bytes"};
  const ReportColumn blocked{"BLOCKED", "blocked", "count"};
  const ReportColumn temperature{"TEMPERATURE", "temperature_celsius", "celsius"};
  return {
      {"cpu",
       "",
       {{"COUNT", "count", "count"},
        {"LIMIT", "limit_cores", "cores"},
        used,
        {"STEAL", "steal", "share"},
        {"LOAD", "load1", "cores"},
        pressure,
        {"CLOCK", "frequency_hertz", "hertz"},
        {"MODEL", "model"}}},
      {"memory",
       "",
       {total,
        available,
        used,
        {"SWAP", "swap_total_bytes", "bytes"},
        {"SWAP FREE", "swap_free_bytes", "bytes"},
        pressure}},
      {"network",
       "items",
       {{"INTERFACE", "name"},
        {"STATE", "state"},
        {"SPEED", "speed_bytes_per_second", "link_speed"},
        {"RECEIVE", "receive_bytes_per_second", rate},
        {"TRANSMIT", "transmit_bytes_per_second", rate},
        {"ERRORS/S", "errors_per_second", "per_second"}}},
      {"storage",
       "items",
       {{"MOUNT", "name"},
        status,
        {"TYPE", "type"},
        total,
        available,
        used,
        {"INODES USED", "inodes_used", "share"}}},
      {"storage", "devices", {{"DISK", "name"}, read, write, {"BUSY", "busy", "share"}}},
      {"software",
       "",
       {{"SYSTEM", "system"},
        {"KERNEL", "kernel"},
        {"ARCHITECTURE", "architecture"},
        {"PACKAGES", "packages", "count"}}},
      {"software", "items", {{"PACKAGE", "name"}, {"VERSION", "version"}, {"ORIGIN", "origin"}}},
      {"watch", "items", {{"TARGET", "name"}, status, count, cores, memory, read, write}},
      {"statsd", "items", {{"METRIC", "name"}, {"KIND", "kind"}, {"VALUE", "value", "number"}}},
      {"gpu",
       "items",
       {{"GPU", "name"},
        status,
        {"MODEL", "model"},
        used,
        total,
        available,
        temperature,
        {"POWER", "power_watts", "watts"},
        {"TASKS", "task_processes", "count"},
        {"OTHERS", "other_processes", "count"}}},
      {"processes",
       "items",
       {{"PROGRAM OR JOB", "name"},
        {"USER", "user"},
        {"PID", "pid", "count"},
        count,
        used,
        cores,
        memory,
        read,
        write,
        blocked}},
      {"processes", "users", {{"USER", "name"}, count, used, cores, memory, read, write, blocked}},
      {"system",
       "",
       {{"UPTIME", "uptime_seconds", "seconds"},
        {"USERS", "users", "count"},
        {"OOM KILLS", "oom_kills", "count"}}},
      {"system", "", {{"NAME", "host_name"}, {"LOCATION", "location"}}},
      {"system", "logins", {{"LOGGED IN", "name"}, {"SESSIONS", "sessions", "count"}}},
      {"system", "items", {{"SENSOR", "name"}, temperature, {"CRITICAL", "critical_celsius", "celsius"}}}};
}

/// In bits, as links are sold.
std::string link_speed(double bytes_per_second) {
  const double megabits = bytes_per_second * 8 / 1e6;
  return megabits < 1000 ? fmt::format("{:.4g} Mbit/s", megabits)
                         : fmt::format("{:.4g} Gbit/s", megabits / 1000);
}

std::string shown(const Json& value, std::string_view unit = "") {
  if (value.is_string()) return printable(value.get<std::string>());
  if (!value.is_number()) return "-";
  const double number = std::clamp(value.get<double>(), -9e18, 9e18);
  if (unit == "share") return fmt::format("{:.1f}%", number * 100);
  if (unit == "bytes") return format_bytes({static_cast<std::int64_t>(number)});
  if (unit == "bytes_per_second") return format_rate({number});
  if (unit == "link_speed") return link_speed(number);
  if (unit == "seconds") return format_duration(Seconds{number});
  if (unit == "hertz") return fmt::format("{:.2f} GHz", number / 1e9);
  if (unit == "celsius") return fmt::format("{:.0f} °C", number);
  if (unit == "watts") return fmt::format("{:.0f} W", number);
  if (unit == "time") return format_local_time(from_unix_seconds(number));
  if (unit == "cores" || unit == "per_second") return fmt::format("{:.2f}", number);
  return fmt::format("{:.10g}", value.get<double>());
}

Table table_for(std::span<const ReportColumn> columns) {
  std::vector<std::string> headings;
  for (const ReportColumn& column : columns) {
    headings.push_back((column.unit.empty() || column.unit == "time" ? "" : ">") +
                       std::string(column.heading));
  }
  return Table(headings);
}

/// A column whose unit is "own" takes `own_unit`.
void add_row(Table& table, std::span<const ReportColumn> columns, const Json& row,
             std::string_view own_unit = "") {
  std::vector<std::string> cells;
  for (const ReportColumn& column : columns) {
    cells.push_back(shown(member(row, column.field), column.unit == "own" ? own_unit : column.unit));
  }
  if (row.contains("program"))
    cells.front() = fmt::format("job {} ({})", cells.front(), shown(row["program"]));
  table.add(cells);
}

std::string tabulate(std::span<const ReportColumn> columns, const Json& rows) {
  Table table = table_for(columns);
  for (const Json& row : rows) add_row(table, columns, row, shown(member(row, "unit")));
  return table.empty() ? "" : table.to_string();
}

std::string indented(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, "\n")) result.append("  ").append(line).append("\n");
  return result;
}

std::string describe_values(std::string_view resource, const Json& report, bool alone) {
  std::string text;
  for (const ReportLayout& layout : snapshot_layouts()) {
    if (layout.resource != resource || (resource == "software" && layout.list == "items" && !alone)) continue;
    if (!layout.list.empty()) {
      text += indented(tabulate(layout.columns, member(report, layout.list)));
    } else if (std::ranges::any_of(layout.columns, [&](const ReportColumn& column) {
                 return report.contains(column.field);
               })) {
      text += indented(tabulate(layout.columns, Json::array({report})));
    }
  }
  return text;
}

std::string describe_report(std::string_view resource, const Json& report, bool alone) {
  std::string text = fmt::format("\n{}: {}", resource, shown(member(report, "status")));
  if (report.contains("error")) text += fmt::format(" ({})", shown(report["error"]));
  if (report.contains("time")) {
    // Processes are sampled more often while the machine is busy.
    text +=
        fmt::format(", measured {}, {}every {}", shown(report["time"], "time"),
                    resource == "processes" ? "at least " : "", shown(member(report, "interval"), "seconds"));
  }
  return text + '\n' + describe_values(resource, report, alone);
}

/// The item of a `top` event that has the most of `field`, with that amount.
std::string leader_by(const Json& top, std::string_view field, std::string_view unit) {
  const Json& items = member(top, "items");
  const auto leader =
      std::ranges::max_element(items, {}, [&](const Json& item) { return member(item, field); });
  if (leader == items.end() || member(*leader, field) <= 0) return "-";
  return fmt::format("{}{} of {}, {}", leader->contains("job") ? "job " : "", shown(member(*leader, "name")),
                     shown(member(*leader, "user")), shown(member(*leader, field), unit));
}

}  // namespace

std::string describe_snapshot(const Json& snapshot) {
  std::string text = "node " + shown(member(snapshot, "node"));
  if (const Json& site = member(snapshot, "site"); site.is_string() && !site.get<std::string>().empty())
    text += " at " + shown(site);
  text += '\n';
  if (const Json& error = member(member(snapshot, "history"), "error"); !error.is_null()) {
    text += fmt::format("its history is not being written: {}\n", shown(error));
  }
  if (const Json& error = member(member(snapshot, "agentx"), "error"); !error.is_null()) {
    text += fmt::format("its AgentX is off: {}\n", shown(error));
  }
  const Json& reports = member(snapshot, "resources");
  for (const reports::Resource resource : reports::all_resources) {
    const Json& report = member(reports, name_of(resource));
    if (report.is_object()) text += describe_report(name_of(resource), report, reports.size() == 1);
  }
  return text;
}

std::string describe_statistics(const Json& statistics) {
  const std::vector<ReportColumn> columns{{"SERIES", "name"},
                                          {"COUNT", "count", "count"},
                                          {"MEAN", "mean", "own"},
                                          {"DEVIATION", "deviation", "own"},
                                          {"MINIMUM", "minimum", "own"},
                                          {"MAXIMUM", "maximum", "own"},
                                          {"P95", "p95", "own"}};
  std::string text;
  for (const Json& report : member(statistics, "reports")) {
    text += fmt::format("{}{}: {} to {}\n{}", text.empty() ? "" : "\n", shown(member(report, "resource")),
                        shown(member(report, "from"), "time"), shown(member(report, "to"), "time"),
                        indented(tabulate(columns, member(report, "series"))));
  }
  return text.empty() ? "Nothing has been measured yet.\n" : text;
}

std::string describe_series(const Json& list) {
  const std::string text =
      tabulate(std::array<ReportColumn, 2>{{{"SERIES", "name"}, {"UNIT", "unit"}}}, member(list, "series"));
  return text.empty() ? "The history is empty.\n" : text;
}

std::string describe_history(const Json& history) {
  const std::vector<ReportColumn> columns{{"TIME", "time", "time"},
                                          {"COUNT", "count", "count"},
                                          {"MEAN", "mean", "own"},
                                          {"MINIMUM", "minimum", "own"},
                                          {"MAXIMUM", "maximum", "own"}};
  std::string text;
  for (const Json& series : member(history, "series")) {
    Table table = table_for(columns);
    for (const Json& point : member(series, "points")) {
      if (point.contains("gap")) table.add({"(not measured)"});
      add_row(table, columns, point, shown(member(series, "unit")));
    }
    text += fmt::format("{}{}, by {}\n{}", text.empty() ? "" : "\n", shown(member(series, "name")),
                        shown(member(history, "resolution"), "seconds"),
                        indented(table.empty() ? "no samples in this range" : table.to_string()));
  }
  return text;
}

std::string describe_events(const Json& events) {
  const std::vector<ReportColumn> columns{{"TIME", "time", "time"},   {"RESOURCE", "resource"},
                                          {"ITEM", "item"},           {"EVENT", "kind"},
                                          {"USED", "value", "share"}, {"THRESHOLD", "threshold", "share"}};
  Json rows = member(events, "events");
  for (Json& row : rows) {
    if (member(row, "kind") != "oom_killed") continue;
    row["item"] = member(row, "value") == 1 ? "1 process" : shown(member(row, "value")) + " processes";
    row.erase("value");
  }
  const std::string text = tabulate(columns, rows);
  return text.empty() ? "No events in this range.\n" : text;
}

std::string describe_top(const Json& event) {
  const Json& top = member(event, "top");
  return fmt::format("{} of the processors were in use in the {} before {}\n{}",
                     shown(member(top, "used"), "share"), shown(member(top, "seconds"), "seconds"),
                     shown(member(event, "time"), "time"), describe_values("processes", top, false));
}

std::string describe_tops(const Json& events) {
  Table table({"TIME", ">USED", "MOST PROCESSOR TIME", "MOST MEMORY"});
  for (const Json& event : member(events, "events")) {
    const Json& top = member(event, "top");
    table.add({shown(member(event, "time"), "time"), shown(member(top, "used"), "share"),
               leader_by(top, "used", "share"), leader_by(top, "memory_bytes", "bytes")});
  }
  return table.empty() ? "No processes were recorded in this range.\n" : table.to_string();
}

}  // namespace blomers::cli
