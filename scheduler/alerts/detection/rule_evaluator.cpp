#include "scheduler/alerts/detection/rule_evaluator.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace blomers::alerts {
namespace {

std::string level_text(double value, Unit unit) {
  if (unit == Unit::share) return fmt::format("{:.3g}%", 100 * value);
  if (unit == Unit::celsius) return fmt::format("{:.0f} °C", value);
  return unit == Unit::bytes ? format_bytes({std::llround(value)}) : format_rate({value});
}

Violation violation_of(const NodeReading& node, std::string_view rule, Severity severity,
                       const std::string& words) {
  return {std::string(rule), severity, {Kind::node, node.name}, node.site, node.name + words};
}

Violation violation_of(const StuckReading& job) {
  return {
      std::string(stuck_rule),
      Severity::warning,
      {Kind::job, job.name},
      "",
      fmt::format("the job {} of {} has {} that only its absent dispatcher on {} can finish",
                  in_quotes(job.name), printable(job.user), counted(job.tasks, "task"), printable(job.host))};
}

/// Moves the entry for `name` from `old` to `kept`, or makes one.
template <class State>
State& carry_over(std::map<std::string, State>& old, std::map<std::string, State>& kept,
                  const std::string& name) {
  kept.insert(old.extract(name));
  return kept[name];
}

}  // namespace

void RuleEvaluator::check_thresholds(const NodeReading& node, NodeState& state, const Rules& rules,
                                     Instant now) {
  for (const Threshold& rule : rules.thresholds) {
    if (rule.nodes != "*" && fnmatch(rule.nodes.c_str(), node.name.c_str(), 0) != 0) continue;
    Condition& condition = state.thresholds[rule.name];
    const std::optional<double> value = node[rule.metric];
    const auto passes = [&](double level) { return value && (rule.above ? *value > level : *value < level); };
    if (passes(rule.limit)) {
      const MetricName& metric = name_of(rule.metric);
      condition.violation =
          violation_of(node, rule.name, rule.severity,
                       fmt::format(": {} is {}, {} {}", metric.words, level_text(*value, metric.unit),
                                   rule.above ? "above" : "below", level_text(rule.limit, metric.unit)));
    }
    if (condition.latch.update(passes(rule.limit), !passes(rule.clear), now, rule.hold))
      state.measured.push_back(condition.violation);
  }
}

void RuleEvaluator::check_disk(const NodeReading& node, NodeState& state, const Rules& rules, Instant now) {
  const std::optional<double> available = node[Metric::storage_available];
  if (available) state.trend.add(now, *available, rules.disk_window);
  const std::optional<BytesPerSecond> rate = available ? state.trend.rate() : std::nullopt;
  const Seconds left = rate ? Seconds{*available / rate->count} : Seconds::max();
  const bool filling = left < 2 * rules.disk_horizon;
  if (filling) {
    state.filling.violation = violation_of(
        node, filling_rule, Severity::warning,
        fmt::format(": the disk will be full in {}, with {} left and filling at {}", format_duration(left),
                    level_text(*available, Unit::bytes), format_rate(*rate)));
  }
  if (state.filling.latch.update(left < rules.disk_horizon, !filling, now, rules.disk_window / 12))
    state.measured.push_back(state.filling.violation);
}

void RuleEvaluator::check_gpus(const NodeReading& node, NodeState& state, const Rules& rules, Instant now) {
  const bool failed = !node.gpu_fault.empty();
  if (failed)
    state.gpu_failed.violation =
        violation_of(node, gpu_failed_rule, Severity::critical, ": " + node.gpu_fault);
  if (state.gpu_failed.latch.update(failed, !failed, now, rules.down_hold))
    state.measured.push_back(state.gpu_failed.violation);
}

void RuleEvaluator::check_behaviour(const NodeReading& node, NodeState& state, const Rules& rules,
                                    Instant now) {
  constexpr Seconds calm{3600};
  // Our own tasks are neither an anomaly nor the node's normal behaviour.
  const std::optional<Anomaly> found =
      node.runs_our_tasks ? std::nullopt : state.detector.add(node, now, rules.anomaly_margin);
  if (found) {
    state.last_anomaly = now;
    state.anomaly = violation_of(
        node, anomaly_rule, Severity::warning,
        fmt::format(" behaves unusually, most of all in {}: its distance from normal is {:.1f}, above {:.1f}",
                    name_of(found->metric).words, found->distance, found->limit));
  }
  if (state.last_anomaly && now - *state.last_anomaly <= calm) state.measured.push_back(state.anomaly);
}

bool RuleEvaluator::check_deadline(const JobReading& job, Condition& condition, const Rules& rules,
                                   Instant now) {
  const bool late = !job.expected_end || *job.expected_end > job.deadline;
  const bool at_risk = late || job.cautious_end > job.deadline;
  if (at_risk) {
    const std::string words =
        !job.expected_end
            ? "has a deadline, and a task that fits on no node"
            : fmt::format("{} end {} after its deadline", late ? "is expected to" : "may",
                          format_duration(*(late ? job.expected_end : job.cautious_end) - job.deadline));
    condition.violation = {std::string(deadline_rule),
                           late ? Severity::critical : Severity::warning,
                           {Kind::job, job.name},
                           "",
                           fmt::format("the job {} {}", in_quotes(job.name), words)};
  }
  return condition.latch.update(at_risk, !at_risk, now, rules.deadline_hold);
}

std::vector<Violation> RuleEvaluator::evaluate(std::span<const NodeReading> nodes,
                                               std::span<const JobReading> jobs, const Rules& rules,
                                               Instant now, std::span<const StuckReading> stuck) {
  std::vector<Violation> violations;
  std::map<std::string, NodeState> old_nodes = std::exchange(nodes_, {});
  for (const NodeReading& node : nodes) {
    NodeState& state = carry_over(old_nodes, nodes_, node.name);
    if (node.down) {
      state.down.violation = violation_of(node, node_down_rule, Severity::critical,
                                          node.error.empty() ? " is down" : " is down: " + node.error);
    } else {
      state.measured.clear();
      check_thresholds(node, state, rules, now);
      check_disk(node, state, rules, now);
      check_gpus(node, state, rules, now);
      check_behaviour(node, state, rules, now);
    }
    if (state.down.latch.update(node.down, !node.down, now, rules.down_hold))
      violations.push_back(state.down.violation);
    violations.insert(violations.end(), state.measured.begin(), state.measured.end());
  }
  std::map<std::string, Condition> old_jobs = std::exchange(jobs_, {});
  for (const JobReading& job : jobs) {
    Condition& condition = carry_over(old_jobs, jobs_, job.name);
    if (check_deadline(job, condition, rules, now)) violations.push_back(condition.violation);
  }
  std::map<std::string, Hysteresis> old_stuck = std::exchange(stuck_jobs_, {});
  for (const StuckReading& job : stuck) {
    if (carry_over(old_stuck, stuck_jobs_, job.name).update(true, false, now, rules.down_hold))
      violations.push_back(violation_of(job));
  }
  std::erase_if(violations, [&](const Violation& violation) { return !rules.is_enabled(violation.rule); });
  return violations;
}

}  // namespace blomers::alerts
