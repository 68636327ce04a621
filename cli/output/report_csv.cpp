#include "cli/output/report_csv.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

using CsvCells = std::vector<std::string>;

std::string csv_cell(const Json& value) {
  if (value.is_string()) return csv_field(value.get<std::string>());
  return value.is_number() || value.is_boolean() ? dump_json(value) : "";
}

std::string csv_time(const Json& time) {
  return time.is_number() ? format_timestamp(from_unix_seconds(time.get<double>())) : "";
}

/// `cells`, then the members of `object` that `fields` names, separated by commas.
void add_csv_row(std::string& text, CsvCells cells, const Json& object = nullptr,
                 std::string_view fields = "") {
  for (const std::string_view field : split(fields, ",")) cells.push_back(csv_cell(member(object, field)));
  fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(cells, ","));
}

/// `place` is the time, the node and the resource.
void add_field_rows(std::string& text, const CsvCells& place, const std::string& list, const Json& item) {
  for (const auto& [field, value] : item.items()) {
    if (value.is_structured() || field == "name" || field == "time") continue;
    CsvCells cells = place;
    cells.insert(cells.end(),
                 {csv_field(list), csv_cell(member(item, "name")), csv_field(field), csv_cell(value)});
    add_csv_row(text, cells);
  }
}

/// A row for each field of each item.
std::string snapshot_csv(const Json& snapshot) {
  std::string text = "time,node,resource,list,item,field,value\n";
  for (const auto& [resource, report] : member(snapshot, "resources").items()) {
    const CsvCells place{csv_time(member(report, "time")), csv_cell(member(snapshot, "node")),
                         csv_field(resource)};
    add_field_rows(text, place, "", report);
    for (const auto& [list, items] : report.items()) {
      if (!items.is_array()) continue;
      for (const Json& item : items) add_field_rows(text, place, list, item);
    }
  }
  return text;
}

std::string statistics_csv(const Json& statistics) {
  constexpr std::string_view fields = "unit,count,mean,deviation,minimum,maximum,p95";
  std::string text = fmt::format("from,to,node,series,{}\n", fields);
  for (const Json& report : member(statistics, "reports")) {
    for (const Json& series : member(report, "series")) {
      add_csv_row(text,
                  {csv_time(member(report, "from")), csv_time(member(report, "to")),
                   csv_cell(member(report, "node")), csv_cell(member(series, "name"))},
                  series, fields);
    }
  }
  return text;
}

std::string series_csv(const Json& list) {
  constexpr std::string_view fields = "resource,metric,item,unit";
  std::string text = fmt::format("series,{}\n", fields);
  for (const Json& series : member(list, "series"))
    add_csv_row(text, {csv_cell(member(series, "name"))}, series, fields);
  return text;
}

std::string history_csv(const Json& history) {
  constexpr std::string_view fields = "count,mean,minimum,maximum,gap";
  std::string text = fmt::format("time,node,series,unit,{}\n", fields);
  for (const Json& series : member(history, "series")) {
    for (const Json& point : member(series, "points")) {
      add_csv_row(text,
                  {csv_time(member(point, "time")), csv_cell(member(history, "node")),
                   csv_cell(member(series, "name")), csv_cell(member(series, "unit"))},
                  point, fields);
    }
  }
  return text;
}

std::string events_csv(const Json& events) {
  constexpr std::string_view fields = "node,resource,item,kind,value,threshold";
  std::string text = fmt::format("time,{}\n", fields);
  for (const Json& event : member(events, "events"))
    add_csv_row(text, {csv_time(member(event, "time"))}, event, fields);
  return text;
}

/// A row for each process and each user of each `top` event.
std::string tops_csv(const Json& events) {
  constexpr std::string_view fields =
      "name,user,job,program,processes,used,cores,memory_bytes,read_bytes_per_second,write_bytes_per_second";
  std::string text = fmt::format("time,node,list,{}\n", fields);
  for (const Json& event : events) {
    for (const char* list : {"items", "users"}) {
      for (const Json& item : member(member(event, "top"), list))
        add_csv_row(text, {csv_time(member(event, "time")), csv_cell(member(event, "node")), list}, item,
                    fields);
    }
  }
  return text;
}

}  // namespace

std::string report_csv(std::string_view kind, const Json& result) {
  if (kind == "history") return history_csv(result);
  if (kind == "catalogue") return series_csv(result);
  if (kind == "reports") return statistics_csv(result);
  if (kind == "event") return tops_csv(Json::array({result}));
  if (kind != "events") return snapshot_csv(result);
  const Json& events = member(result, "events");
  return !events.empty() && events.front().contains("top") ? tops_csv(events) : events_csv(result);
}

}  // namespace blomers::cli
