#include "reports/formats/json.hpp"

#include <cmath>

#include "reports/flat/flat_report.hpp"
#include "reports/formats/statistics_xml.hpp"

namespace blomers::reports {
namespace {

class JsonFields final : public FieldVisitor {
 public:
  explicit JsonFields(JsonWriter& json) : json_(json) {}

  void number(const Metric& metric, std::optional<double> value) override {
    if (value && std::isfinite(*value)) json_.key(metric.name).number(*value);
  }
  void counter(const Metric& metric, Count value) override {
    if (value) json_.key(metric.name).whole(*value);
  }
  void text(std::string_view name, std::string_view value) override {
    if (!value.empty() || name == "version") json_.key(name).text(value);
  }
  void flag(std::string_view name, bool value) override { json_.key(name).flag(value); }
  bool begin_list(const ItemList& list) override {
    json_.key(list.name).begin_array();
    return true;
  }
  void end_list() override { json_.end_array(); }
  void begin_item(std::string_view name, std::optional<Status> status) override {
    json_.begin_object().key("name").text(name);
    if (status) json_.key("status").text(name_of(*status));
  }
  void end_item() override { json_.end_object(); }

 private:
  JsonWriter& json_;
};

void write_summary(JsonWriter& json, const Summary& summary) {
  json.key("seconds").number(summary.covered.count()).key("count").whole(summary.count);
  json.key("mean").number(summary.mean).key("deviation").number(summary.deviation);
  json.key("minimum").number(summary.minimum).key("maximum").number(summary.maximum);
  json.key("p95").number(summary.p95);
}

template <class AnyReport>
void begin_report(JsonWriter& json, const AnyReport& report) {
  json.begin_object().key("status").text(name_of(report.status));
  if (!report.error.empty()) json.key("error").text(report.error);
  json.key("time").number(unix_seconds(report.time)).key("interval").number(report.interval.count());
  json.key("health").begin_object();
  json.key("samples").whole(report.health.samples).key("failures").whole(report.health.failures);
  json.key("duration").number(report.health.duration.count()).end_object();
}

}  // namespace

void write_members(JsonWriter& json, const NodeIdentity& node) {
  json.key("node").text(node.name);
  if (!node.id.empty()) json.key("id").text(node.id);
  json.key("site").text(node.site);
}

void write_members(JsonWriter& json, const Series& series) {
  const SeriesName parts = split_series_name(series.name);
  json.key("name").text(series.name).key("metric").text(parts.metric);
  if (!parts.item.empty()) json.key("item").text(parts.item);
  json.key("unit").text(name_of(series.unit));
}

void write_json(JsonWriter& json, const Report& report) {
  begin_report(json, report);
  if (report.recent) {
    write_summary(json.key("recent").begin_object(), *report.recent);
    json.end_object();
  }
  JsonFields fields(json);
  visit_fields(report.values, fields);
  json.end_object();
}

void write_json(JsonWriter& json, const FlatReport& report) {
  begin_report(json, report);
  JsonFields fields(json);
  report.visit(fields);
  json.end_object();
}

void write_json(JsonWriter& json, const Event& event) {
  json.begin_object().key("time").number(unix_seconds(event.time)).key("kind").text(name_of(event.kind));
  json.key("node").text(event.node).key("resource").text(name_of(event.resource));
  if (!event.item.empty()) json.key("item").text(event.item);
  if (event.kind == EventKind::exceeded || event.kind == EventKind::recovered) {
    json.key("value").number(event.value).key("threshold").number(event.threshold);
  } else if (event.kind == EventKind::oom_killed || event.kind == EventKind::top) {
    json.key("value").number(event.value);
  }
  if (event.top) {
    JsonFields fields(json.key("top").begin_object());
    visit_fields(*event.top, fields);
    json.end_object();
  }
  json.end_object();
}

void write_json(JsonWriter& json, const NodeIdentity& node, const StatisticalReport& report) {
  json.begin_object().key("version").whole(statistics_version);
  write_members(json, node);
  json.key("resource").text(name_of(report.resource));
  json.key("from").number(unix_seconds(report.from)).key("to").number(unix_seconds(report.to));
  json.key("samples").whole(report.samples).key("series").begin_array();
  for (const auto& [series, summary] : report.entries) {
    write_members(json.begin_object(), series);
    write_summary(json, summary);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace blomers::reports
