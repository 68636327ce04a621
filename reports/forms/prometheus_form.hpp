// The latest reports in Prometheus's text format.
#pragma once

#include <map>
#include <string>

#include "reports/fields.hpp"

namespace blomers::reports {

/// Gathers the reports of many nodes, since the format wants the lines of one metric together.
class PrometheusPage : private FieldVisitor {
 public:
  static constexpr std::string_view content_type = "text/plain; version=0.0.4; charset=utf-8";

  void add(const NodeIdentity& node, const Snapshot& snapshot);
  /// A value of the agent itself, with no labels.
  void add_gauge(const std::string& name, std::string_view help, double value);

  std::string text() const;

 private:
  void add_health(const Report& report);
  void add_line(const std::string& name, std::string_view help, std::string_view labels, double value);
  std::string metric_name(std::string_view field) const;

  void number(const Metric& metric, std::optional<double> value) override;
  void counter(const Metric& metric, Count value) override;
  void text(std::string_view name, std::string_view value) override;
  bool begin_list(const ItemList& list) override;
  void begin_item(std::string_view name, std::optional<Status> status) override;

  std::map<std::string, std::string> families_;
  // Where the visit is.
  Resource resource_ = Resource::cpu;
  std::string_view kind_;
  std::string node_label_;
  std::string labels_;
  bool fresh_ = true;
};

}  // namespace blomers::reports
