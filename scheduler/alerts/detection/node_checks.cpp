#include "scheduler/alerts/detection/node_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "scheduler/alerts/rules/series.hpp"

namespace blomers::alerts {
namespace {

using reports::FlatItem;
using reports::FlatReport;
using reports::Resource;
using reports::Status;

/// Null unless its values are measurements.
const FlatReport* measured(const NodeReading& node, Resource resource) {
  const FlatReport* const report = node.reports[resource];
  return report != nullptr && report->status == Status::ok ? report : nullptr;
}

const Series& free_space() {
  static const Series& series = find_series("storage.available_bytes");
  return series;
}

/// In the order of `Activity`.
const std::array<const Series*, 4>& activity_series() {
  static const std::array series{&find_series("cpu.used"), &find_series("memory.used"),
                                 &find_series("network.receive"), &find_series("network.transmit")};
  return series;
}

bool watches(const Threshold& rule, const NodeReading& node, const FlatItem& item) {
  if (rule.scope == Threshold::Scope::node) return item.kind().empty();
  if (item.fields != rule.series->items) return false;
  return rule.scope == Threshold::Scope::work_disk ? item.name == node.work_disk
                                                   : rule.covers_item(item.name);
}

/// Two rules about the same quantity of the same item see one fault. So does one rule that is violated by
/// the same item on several nodes of a location, as by a shared file system, or by several items of a node.
Violation violation_of(const NodeReading& node, std::string_view rule, const Series& series,
                       const std::string& item, Severity severity, const std::string& words) {
  const std::string_view quantity = series.quantity.empty() ? series.name : series.quantity;
  return {
      {Kind::node, node.name, node.id},
      node.site,
      severity,
      node.name + words,
      {fmt::format("node {} {} {}", node.id, quantity, item)},
      {fmt::format("location {} {} {}", rule, node.site, item), fmt::format("node {} {}", rule, node.id)}};
}

std::string threshold_words(const Threshold& rule, const std::string& item, double value) {
  const Series& series = *rule.series;
  if (series.name == "network.up")
    return fmt::format(": {} is {}", printable(item), value > 0 ? "up" : "down");
  if (series.name == "watch.processes" && value == 0)
    return fmt::format(": {} is not running", printable(item));
  return fmt::format(": {}{}{} is {}, {} {}", series.words.empty() ? series.name : series.words,
                     item.empty() ? "" : " of ", printable(item), series.format(value),
                     rule.above ? "above" : "below", series.format(rule.limit));
}

Verdict verdict_of(bool bad, bool good) {
  if (bad) return Verdict::bad;
  return good ? Verdict::good : Verdict::between;
}

/// Empty if nothing is wrong with them.
std::string gpu_fault_in(const FlatReport& report, bool has_gpus) {
  if (report.status == Status::failed || (report.status != Status::ok && has_gpus))
    return "its GPUs cannot be read: " + printable(report.error);
  for (const FlatItem& gpu : report.items().subspan(1)) {
    if (gpu.status != Status::ok)
      return fmt::format("the GPU {} has failed: {}", printable(gpu.name), printable(gpu.text("error")));
  }
  return "";
}

/// A value that is missing from a report in good order, as after an unmount, is given time to come back.
Conditions::Absence absence_of(const Violation& violation, const NodeReading& node, const Rules& rules) {
  const Threshold* const rule = rules.threshold(violation.rule);
  if (rule != nullptr && (!rule->covers_node(node.name) ||
                          (!violation.condition.empty() &&
                           (violation.condition != rule->condition || !rule->covers_item(violation.item)))))
    return {"the rule was changed"};
  if (rule == nullptr && violation.rule != filling_rule && violation.rule != gpu_failed_rule) return {};
  const Resource fixed = violation.rule == filling_rule ? Resource::storage : Resource::gpu;
  const Resource resource = rule != nullptr ? rule->series->resource : fixed;
  const FlatReport* const report = node.reports[resource];
  const bool is_missing = report != nullptr ? report->status == Status::ok || report->status == Status::absent
                                            : node.unserved[resource];
  if (!is_missing || node.down) return {};
  return {fmt::format("{} is no longer measured", violation.item.empty() ? "it" : printable(violation.item)),
          std::max(rule != nullptr ? rule->hold : Seconds{0}, 4 * rules.down_hold)};
}

}  // namespace

std::string node_down_cause(const std::string& node) {
  return "down " + node;
}

std::size_t count_series(const Threshold& rule, const NodeReading& node) {
  const FlatReport* const report = measured(node, rule.series->resource);
  if (report == nullptr || !rule.covers_node(node.name)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(report->items(), [&](const FlatItem& item) {
    return watches(rule, node, item) && rule.series->value(*report, item);
  }));
}

bool NodeChecks::check(const NodeReading& node, const Round& round) {
  check_presence(node, round);
  for (const Threshold& rule : round.rules.thresholds) check_threshold(node, rule, round);
  check_filling(node, round);
  check_gpus(node, round);
  const bool learned = check_behaviour(node, round);
  conditions.end_round(round,
                       [&](const Violation& violation) { return absence_of(violation, node, round.rules); });
  return learned;
}

void NodeChecks::check_presence(const NodeReading& node, const Round& round) {
  // A device whose agent has just started is not known to be up until it has answered.
  const bool has_answered =
      std::ranges::any_of(reports::all_resources, [&](Resource each) { return measured(node, each); });
  const Verdict verdict = node.down || has_answered ? verdict_of(node.down, true) : Verdict::unknown;
  conditions.observe(round, {node_down_rule, "", round.rules.down_hold, "", !node.drained}, verdict, [&] {
    Violation violation{{Kind::node, node.name, node.id},
                        node.site,
                        Severity::critical,
                        fmt::format("{} is down{}{}", node.name, node.error.empty() ? "" : ": ", node.error),
                        {node_down_cause(node.name)},
                        {fmt::format("down {} {}", node.site, node.refused ? node.error : "")}};
    if (!node.lost_agent.empty()) violation.causes.push_back("agent " + node.lost_agent);
    return violation;
  });
}

void NodeChecks::check_threshold(const NodeReading& node, const Threshold& rule, const Round& round) {
  const Series& series = *rule.series;
  const FlatReport* const report = measured(node, series.resource);
  if (report == nullptr || !rule.covers_node(node.name)) return;
  // Version 0.1.0 watched only the work disk, and stored its violations with no item.
  if (series.resource == Resource::storage && rule.scope != Threshold::Scope::node && !node.work_disk.empty())
    conditions.name_item(rule.name, node.work_disk);
  for (const FlatItem& item : report->items()) {
    if (!watches(rule, node, item)) continue;
    const std::optional<double> value = series.value(*report, item);
    if (!value && item.is_fresh()) continue;
    const Verdict verdict =
        value ? verdict_of(rule.is_past(*value, rule.limit), !rule.is_past(*value, rule.clear))
              : Verdict::unknown;
    if (verdict != Verdict::bad && conditions.empty()) continue;
    const bool may_begin = !node.drained && !is_read_only(*report, item);
    conditions.observe(round, {rule.name, item.name, rule.hold, rule.condition, may_begin}, verdict, [&] {
      return violation_of(node, rule.name, series, item.name, rule.severity,
                          threshold_words(rule, item.name, value.value_or(0)));
    });
  }
}

void NodeChecks::check_filling(const NodeReading& node, const Round& round) {
  const Rules& rules = round.rules;
  const Series& series = free_space();
  const FlatReport* const report = measured(node, Resource::storage);
  if (report == nullptr) return;
  if (!node.work_disk.empty() && !conditions.empty()) conditions.name_item(filling_rule, node.work_disk);
  for (const FlatItem& item : report->items()) {
    if (item.fields != series.items) continue;
    const Check check{filling_rule, item.name, rules.disk_window / 12, "filling", !node.drained};
    const std::optional<double> available = series.value(*report, item);
    if (!available) {
      if (!item.is_fresh()) conditions.observe(round, check, Verdict::unknown);
      continue;
    }
    DiskTrend& trend = trends_[item.name];
    trend.add(round.now, *available, rules.disk_window);
    const std::optional<BytesPerSecond> rate = trend.rate();
    const Seconds left = rate && rate->count > 0 ? Seconds{*available / rate->count} : Seconds::max();
    // A disk that is full has stopped filling, but has not recovered.
    const bool has_room = *available > 0.01 * report->number(item, "total_bytes").value_or(0);
    const Verdict verdict =
        rate ? verdict_of(left < rules.disk_horizon, left >= 2 * rules.disk_horizon && has_room)
             : Verdict::unknown;
    if (verdict != Verdict::bad && conditions.empty()) continue;
    conditions.observe(round, check, verdict, [&] {
      return violation_of(node, filling_rule, series, item.name, Severity::warning,
                          fmt::format(": {} will be full in {}, with {} left and filling at {}",
                                      printable(item.name), format_duration(left), series.format(*available),
                                      format_rate(rate.value_or(BytesPerSecond{}))));
    });
  }
  std::erase_if(trends_, [&](const auto& entry) { return entry.second.is_out_of_date(round.now); });
}

void NodeChecks::check_gpus(const NodeReading& node, const Round& round) {
  const FlatReport* const report = node.reports[Resource::gpu];
  if (report == nullptr) return;
  const std::string fault = gpu_fault_in(*report, node.has_gpus);
  if (fault.empty() && report->status != Status::ok) return;
  const Check check{gpu_failed_rule, "", round.rules.down_hold, "", !node.drained};
  conditions.observe(round, check, verdict_of(!fault.empty(), true), [&] {
    return Violation{
        {Kind::node, node.name, node.id},        node.site, Severity::critical,
        fmt::format("{}: {}", node.name, fault), {},        {fmt::format("gpu {} {}", node.site, fault)}};
  });
}

bool NodeChecks::check_behaviour(const NodeReading& node, const Round& round) {
  constexpr int calm_hour = 12;
  constexpr Seconds longest_unjudged{86400};
  if (conditions.find(anomaly_rule) != nullptr && !last_anomaly_) last_anomaly_ = round.now;

  Activity activity;
  for (std::size_t at = 0; at < activity.size(); ++at) {
    const Series& series = *activity_series()[at];
    if (const FlatReport* const report = measured(node, series.resource))
      activity[at] = series.value(*report, report->items().front());
  }
  // Our own tasks and maintenance are neither an anomaly nor the node's normal behaviour.
  const bool is_judged = !node.down && !node.drained && !node.runs_our_tasks;
  const std::optional<Judgement> found =
      is_judged ? detector.add(activity, round.now, round.rules.anomaly_margin) : std::nullopt;

  if (found && found->unusual) {
    last_anomaly_ = round.now;
    calm_periods_ = 0;
    conditions.observe(round, {anomaly_rule}, Verdict::bad, [&] {
      const Series& series = *activity_series().at(found->furthest);
      return violation_of(
          node, anomaly_rule, series, "", Severity::warning,
          fmt::format(
              " behaves unusually, most of all in {}: its distance from normal is {:.1f}, above {:.1f}",
              series.words, found->distance, found->limit));
    });
  } else if (last_anomaly_) {
    if (found) ++calm_periods_;
    if (calm_periods_ > calm_hour) conditions.resolve(anomaly_rule);
    if (round.now - *last_anomaly_ > longest_unjudged)
      conditions.close(round, anomaly_rule, "the node has not been idle for long enough to tell");
    if (conditions.find(anomaly_rule) == nullptr) last_anomaly_.reset();
  }
  return found.has_value();
}

}  // namespace blomers::alerts
