#include "scheduler/history/main_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/text.hpp"

namespace blomers::service {
namespace {

using reports::Resource;

struct MainMetrics {
  Resource resource;
  std::string_view kind;  ///< of item; empty for the resource itself
  std::string_view names;
};

constexpr std::array<MainMetrics, 12> main_metrics{{
    {Resource::cpu, "", "count used iowait steal load1 pressure_some"},
    {Resource::memory, "", "total_bytes available_bytes used swap_free_bytes swap_used pressure_some"},
    {Resource::network, "", "receive_bytes_per_second transmit_bytes_per_second"},
    {Resource::network, "interface", "receive_bytes_per_second transmit_bytes_per_second"},
    {Resource::storage, "", "pressure_some"},
    {Resource::storage, "mount", "total_bytes available_bytes used inodes_used"},
    {Resource::storage, "disk", "read_bytes_per_second write_bytes_per_second busy"},
    {Resource::watch, "target", "processes cores memory_bytes"},
    {Resource::gpu, "", "used"},
    {Resource::gpu, "device", "used total_bytes available_bytes temperature_celsius power_watts"},
    {Resource::processes, "", "count"},
    {Resource::system, "", "uptime_seconds users recent_oom_kills temperature_celsius"},
}};

struct MainFields {
  const reports::ItemFields* kind;
  std::vector<const reports::Field*> fields;
};

reports::PerResource<std::vector<MainFields>> find_main_fields() {
  reports::PerResource<std::vector<MainFields>> all;
  for (const MainMetrics& wanted : main_metrics) {
    for (const reports::ItemFields& kind : reports::fields_of(wanted.resource)) {
      if (kind.list.kind != wanted.kind) continue;
      MainFields& found = all[wanted.resource].emplace_back(MainFields{&kind});
      for (const std::string_view name : split(wanted.names)) {
        if (const reports::Field* field = kind.find(name)) found.fields.push_back(field);
      }
    }
  }
  return all;
}

const std::vector<MainFields>& main_fields(Resource resource) {
  static const auto all = find_main_fields();
  return all[resource];
}

/// Bridges and containers' interfaces come and go, and each change of columns starts new blocks.
bool is_virtual_interface(const reports::FlatReport& report, const reports::FlatItem& item) {
  return report.resource == Resource::network && report.number(item, "in_total") == 0 &&
         report.number(item, "loopback") != 1;
}

/// Calls `take(metric, item's name, value)` for each main series, in the order of the columns.
template <class Take>
void each_main_value(const reports::FlatReport& report, const Take& take) {
  for (const auto& [kind, fields] : main_fields(report.resource)) {
    std::size_t taken = 0;
    for (const reports::FlatItem& item : report.items()) {
      if (item.fields != kind || taken == most_copied_items || is_virtual_interface(report, item)) continue;
      ++taken;
      for (const reports::Field* field : fields)
        take(field->metric, item.name, item.is_fresh() ? report.number(item, *field) : std::nullopt);
    }
  }
}

bool is_column_of(const reports::Series& column, const reports::Metric& metric, std::string_view item) {
  const reports::SeriesName parts = reports::split_series_name(column.name);
  return parts.metric == metric.name && parts.item == item;
}

/// False if the report does not fit the row's columns.
bool fill_main_values(reports::Row& row, const reports::FlatReport& report) {
  const std::vector<reports::Series>& columns = *row.columns;
  bool fits = true;
  row.values.clear();
  each_main_value(
      report, [&](const reports::Metric& metric, std::string_view item, std::optional<double> value) {
        if (row.values.size() < columns.size() && is_column_of(columns[row.values.size()], metric, item)) {
          row.values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
        } else if (value) {
          fits = false;
        }
      });
  return fits && row.values.size() == columns.size();
}

reports::Columns main_columns(const reports::FlatReport& report, std::span<const reports::Series> before) {
  auto columns = std::make_shared<std::vector<reports::Series>>();
  each_main_value(report, [&](const reports::Metric& metric, std::string_view item,
                              std::optional<double> value) {
    const auto is_this = [&](const reports::Series& column) { return is_column_of(column, metric, item); };
    if ((!value && std::ranges::none_of(before, is_this)) || std::ranges::any_of(*columns, is_this)) return;
    columns->push_back(
        {fmt::format("{}.{}{}{}", name_of(report.resource), metric.name, item.empty() ? "" : ":", item),
         metric.unit});
  });
  columns->shrink_to_fit();
  return columns;
}

}  // namespace

bool has_main_series(Resource resource) {
  return !main_fields(resource).empty();
}

void update_main_row(reports::Row& row, const reports::FlatReport& report) {
  row.time = report.time;
  if (row.columns && fill_main_values(row, report)) return;
  row.columns = main_columns(report, row.columns ? *row.columns : std::span<const reports::Series>());
  fill_main_values(row, report);
}

}  // namespace blomers::service
