// Writes metrics in Prometheus's text format, for the agent and the scheduler.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "reports/report.hpp"

namespace blomers::reports {

class FlatReport;

/// `name="value"`, escaped. Several are joined with commas.
std::string prometheus_label(std::string_view name, std::string_view value);

/// Takes samples in any order, and groups them by metric as the format demands.
class PrometheusPage {
 public:
  static constexpr std::string_view content_type = "text/plain; version=0.0.4; charset=utf-8";

  /// A counter if `name` ends in "_total", else a gauge. `help` has no full stop.
  void add(const std::string& name, std::string_view help, double value, std::string_view labels = {});
  /// Adds every value of a node's reports.
  void add(const NodeIdentity& node, const Snapshot& snapshot);
  /// The same for a node whose reports the scheduler keeps. Of a resource that is not `heard`, no value is
  /// added.
  void add(const NodeIdentity& node, const PerResource<std::shared_ptr<const FlatReport>>& reports,
           const PerResource<bool>& heard);

  std::string text() const { return PrometheusPage(*this).take_text(); }
  /// Leaves the page empty, so that a large one is not in memory twice.
  std::string take_text();

 private:
  std::map<std::string, std::string> families_;  ///< the lines of each metric
};

}  // namespace blomers::reports
