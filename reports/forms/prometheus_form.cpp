#include "reports/forms/prometheus_form.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/encoding.hpp"
#include "reports/forms/json_writer.hpp"

namespace blomers::reports {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char byte : to_utf8(value)) {
    if (byte == '\\' || byte == '"' || byte == '\n') text += '\\';
    text += byte == '\n' ? 'n' : byte;
  }
  return text + '"';
}

}  // namespace

void PrometheusPage::add(const NodeIdentity& node, const Snapshot& snapshot) {
  node_label_ = label("node", node.name);
  add_line("blomers_node_info", "The node's ID and site",
           fmt::format("{},{},{}", node_label_, label("id", node.id), label("site", node.site)), 1);
  for (const SharedReport& report : snapshot.values) {
    if (!report) continue;
    add_health(*report);
    // Prometheus stamps values with the time of the scrape, so old ones would pass for new.
    if (report->status != Status::ok) continue;
    resource_ = report->resource;
    kind_ = {};
    labels_ = node_label_;
    fresh_ = true;
    visit_fields(report->values, *this);
  }
}

void PrometheusPage::add_gauge(const std::string& name, std::string_view help, double value) {
  add_line(name, help, "", value);
}

std::string PrometheusPage::text() const {
  std::string page;
  for (const auto& [name, lines] : families_) page += lines;
  return page;
}

void PrometheusPage::add_health(const Report& report) {
  const std::string labels = node_label_ + ',' + label("resource", name_of(report.resource));
  const auto add = [&](const std::string& name, std::string_view help, double value) {
    add_line("blomers_subagent_" + name, help, labels, value);
  };
  add("up", "Whether the latest report is ok", report.status == Status::ok ? 1 : 0);
  add("interval_seconds", "The polling interval in use", report.interval.count());
  add("duration_seconds", "What the latest sample took", report.health.duration.count());
  add("timestamp_seconds", "When the latest sample was taken", unix_seconds(report.time));
  add("samples_total", "Samples taken", static_cast<double>(report.health.samples));
  add("failures_total", "Samples that failed", static_cast<double>(report.health.failures));
}

void PrometheusPage::add_line(const std::string& name, std::string_view help, std::string_view labels,
                              double value) {
  std::string& lines = families_[name];
  if (lines.empty()) {
    lines = fmt::format("# HELP {0} {1}.\n# TYPE {0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
  lines += name;
  if (!labels.empty()) lines.append("{").append(labels).append("}");
  lines += ' ';
  append_number(lines, value);
  lines += '\n';
}

std::string PrometheusPage::metric_name(std::string_view field) const {
  // Prometheus keeps the ending "_count" for histograms.
  if (field == "count") field = resource_ == Resource::cpu ? "processors" : "tally";
  return fmt::format("blomers_{}_{}{}{}", name_of(resource_), kind_, kind_.empty() ? "" : "_", field);
}

void PrometheusPage::number(const Metric& metric, std::optional<double> value) {
  if (!fresh_ || !value || !std::isfinite(*value) || metric.help.empty()) return;
  add_line(metric_name(metric.name) + (metric.unit == Unit::share ? "_ratio" : ""), metric.help, labels_,
           *value);
}

void PrometheusPage::counter(const Metric& metric, Count value) {
  if (fresh_ && value)
    add_line(metric_name(metric.name) + "_total", metric.help, labels_, static_cast<double>(*value));
}

void PrometheusPage::text(std::string_view name, std::string_view value) {
  if (name == "state" && value != "unknown") {
    add_line(metric_name("up"), "Whether the link is up", labels_, value == "up" ? 1 : 0);
  } else if (kind_.empty() && !value.empty()) {
    add_line(metric_name(name) + "_info", fmt::format("The {}, as a label", name),
             labels_ + ',' + label(name, value), 1);
  }
}

bool PrometheusPage::begin_list(const ItemList& list) {
  kind_ = list.kind;
  return list.kind != "package";
}

void PrometheusPage::begin_item(std::string_view name, std::optional<Status> status) {
  labels_ = node_label_ + ',' + label(kind_, name);
  fresh_ = status != Status::stale && status != Status::failed;
  if (status)
    add_line(metric_name("ok"), "Whether the item could be measured", labels_, status == Status::ok ? 1 : 0);
}

}  // namespace blomers::reports
