#include "reports/formats/prometheus.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/encoding.hpp"
#include "reports/flat/flat_report.hpp"
#include "reports/formats/json_writer.hpp"

namespace blomers::reports {
namespace {

/// Adds the fields of one report to a page.
class PrometheusFields final : public FieldVisitor {
 public:
  PrometheusFields(PrometheusPage& page, Resource resource, const std::string& node_label)
      : page_(page), resource_(resource), node_label_(node_label), labels_(node_label) {}

  void number(const Metric& metric, std::optional<double> value) override {
    if (!fresh_ || !value || !std::isfinite(*value) || metric.help.empty()) return;
    page_.add(metric_name(metric.name) + (metric.unit == Unit::share ? "_ratio" : ""), metric.help, *value,
              labels_);
  }

  void counter(const Metric& metric, Count value) override {
    if (fresh_ && value)
      page_.add(metric_name(metric.name) + "_total", metric.help, static_cast<double>(*value), labels_);
  }

  void text(std::string_view name, std::string_view value) override {
    if ((kind_.empty() || name == "model") && !value.empty()) {
      page_.add(metric_name(name) + "_info", fmt::format("The {}, as a label", name), 1,
                labels_ + ',' + prometheus_label(name, value));
    }
  }

  bool begin_list(const ItemList& list) override {
    kind_ = list.kind;
    // Each name of a process would be a new series, without limit.
    return list.kind != "package" && list.kind != "process";
  }

  void begin_item(std::string_view name, std::optional<Status> status) override {
    labels_ = node_label_ + ',' + prometheus_label(kind_, name);
    fresh_ = status != Status::stale && status != Status::failed;
    if (status)
      page_.add(metric_name("ok"), "Whether the item could be measured", status == Status::ok ? 1 : 0,
                labels_);
  }

 private:
  std::string metric_name(std::string_view field) const {
    // Prometheus reserves the suffix "_count" for histograms.
    if (field == "count") field = resource_ == Resource::cpu ? "processors" : "tally";
    return fmt::format("blomers_{}_{}{}{}", name_of(resource_), kind_, kind_.empty() ? "" : "_", field);
  }

  PrometheusPage& page_;
  Resource resource_;
  const std::string& node_label_;
  std::string labels_;
  std::string_view kind_;
  bool fresh_ = true;
};

/// Gives the label that names the node.
std::string add_node_info(PrometheusPage& page, const NodeIdentity& node) {
  std::string node_label = prometheus_label("node", node.name);
  page.add("blomers_node_info", "The node's ID and location", 1,
           fmt::format("{},{},{}", node_label, prometheus_label("id", node.id),
                       prometheus_label("site", node.site)));
  return node_label;
}

template <class AnyReport>
void add_health(PrometheusPage& page, const AnyReport& report, bool is_up, const std::string& node_label) {
  const std::string labels = node_label + ',' + prometheus_label("resource", name_of(report.resource));
  const auto add = [&](const std::string& name, std::string_view help, double value) {
    page.add("blomers_subagent_" + name, help, value, labels);
  };
  add("up", "Whether the latest report is ok", is_up ? 1 : 0);
  add("interval_seconds", "The polling interval in use", report.interval.count());
  add("duration_seconds", "What the latest sample took", report.health.duration.count());
  add("timestamp_seconds", "When the latest sample was taken", unix_seconds(report.time));
  add("samples_total", "Samples taken", static_cast<double>(report.health.samples));
  add("failures_total", "Samples that failed", static_cast<double>(report.health.failures));
}

}  // namespace

std::string prometheus_label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char byte : to_utf8(value)) {
    if (byte == '\\' || byte == '"' || byte == '\n') text += '\\';
    text += byte == '\n' ? 'n' : byte;
  }
  return text + '"';
}

void PrometheusPage::add(const std::string& name, std::string_view help, double value,
                         std::string_view labels) {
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

void PrometheusPage::add(const NodeIdentity& node, const Snapshot& snapshot) {
  const std::string node_label = add_node_info(*this, node);
  for (const SharedReport& report : snapshot.values) {
    if (!report) continue;
    add_health(*this, *report, report->status == Status::ok, node_label);
    // Prometheus stamps values with the time of the scrape, so old ones would look new.
    if (report->status != Status::ok) continue;
    PrometheusFields fields(*this, report->resource, node_label);
    visit_fields(report->values, fields);
  }
}

void PrometheusPage::add(const NodeIdentity& node,
                         const PerResource<std::shared_ptr<const FlatReport>>& reports,
                         const PerResource<bool>& heard) {
  const std::string node_label = add_node_info(*this, node);
  for (const std::shared_ptr<const FlatReport>& report : reports.values) {
    if (!report) continue;
    const bool is_up = heard[report->resource] && report->status == Status::ok;
    add_health(*this, *report, is_up, node_label);
    PrometheusFields fields(*this, report->resource, node_label);
    if (is_up) report->visit(fields);
  }
}

std::string PrometheusPage::take_text() {
  std::size_t size = 0;
  for (const auto& [name, lines] : families_) size += lines.size();
  std::string page;
  page.reserve(size);
  while (!families_.empty()) page += families_.extract(families_.begin()).mapped();
  return page;
}

}  // namespace blomers::reports
