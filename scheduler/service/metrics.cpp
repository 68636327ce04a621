#include "scheduler/service/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "scheduler/history/node_metrics.hpp"

namespace blomers::service {

reports::PrometheusPage own_metrics(const nodes::NodeRegistry& registry, const queue::Queue& queue,
                                    const Planning& planning, std::size_t connections,
                                    bool journal_writable) {
  std::map<std::string_view, std::int64_t> nodes{{"ok", 0},         {"stale", 0},     {"drained", 0},
                                                 {"unmeasured", 0}, {"monitored", 0}, {"paused", 0}};
  for (const nodes::LiveNode* node : registry.nodes()) ++nodes[metric_status(*node)];
  std::map<std::string, std::int64_t> tasks{{"waiting", 0}, {"running", 0}, {"done", 0}};
  for (const auto& [id, job] : queue.jobs()) {
    tasks["waiting"] += job.task_count() - job.running() - job.done();
    tasks["running"] += job.running();
    tasks["done"] += job.done();
  }
  const model::PlanRecord& plan = planning.schedule()->plan;

  reports::PrometheusPage page;
  const auto gauge = [&](const std::string& name, std::string_view help, auto value,
                         std::string_view labels = {}) {
    page.add("blomers_scheduler_" + name, help, static_cast<double>(value), labels);
  };
  for (const auto& [status, count] : nodes)
    gauge("nodes", "Nodes in the network map", count, reports::prometheus_label("status", status));
  for (const auto& [state, count] : tasks)
    gauge("tasks", "Tasks of the jobs in the queue", count, reports::prometheus_label("state", state));
  gauge("jobs", "Jobs in the queue", queue.jobs().size());
  gauge("unplaced_tasks", "Tasks that fit nowhere", plan.unplaced_count());
  gauge("late_jobs", "Jobs planned to miss their deadline",
        std::ranges::count_if(plan.jobs, [](const auto& job) { return job.lateness > 0; }));
  gauge("plan_end_timestamp_seconds", "When all planned work ends",
        unix_seconds(plan.origin) + plan.makespan);
  gauge("plan_bound_timestamp_seconds", "No plan ends before this",
        unix_seconds(plan.origin) + plan.lower_bound);
  gauge("searching", "Whether the planner is at work", planning.searching());
  gauge("connections", "Open connections from clients and enrolled agents", connections);
  gauge("journal_writable", "Whether changes can be put on disk", journal_writable);
  return page;
}

void add_alert_metrics(reports::PrometheusPage& page, std::span<const alerts::Alert* const> firing) {
  using reports::prometheus_label;
  std::map<std::string_view, int> counts{{"warning", 0}, {"critical", 0}};
  std::set<std::string> label_sets;  // jobs may share a name
  for (const alerts::Alert* alert : firing) {
    ++counts[name_of(alert->severity)];
    for (const alerts::Violation& violation : alert->violations) {
      std::string labels = fmt::format("{},{},{},{},{}", prometheus_label("rule", violation.rule),
                                       prometheus_label("severity", name_of(violation.severity)),
                                       prometheus_label("kind", name_of(violation.subject.kind)),
                                       prometheus_label("subject", violation.subject.name),
                                       prometheus_label("silenced", violation.silenced ? "true" : "false"));
      if (violation.subject.kind == alerts::Kind::node)
        labels += ',' + prometheus_label("node", violation.subject.name);
      if (!violation.item.empty()) labels += ',' + prometheus_label("item", violation.item);
      label_sets.insert(std::move(labels));
    }
  }
  for (const std::string& labels : label_sets)
    page.add("blomers_alert_firing", "A rule that is violated now", 1, labels);
  for (const auto& [severity, count] : counts)
    page.add("blomers_scheduler_alerts", "Alerts that are firing", count,
             prometheus_label("severity", severity));
}

void add_history_metrics(reports::PrometheusPage& page, const HistoryCopy& copy) {
  const history::StoreHealth health = copy.health();
  page.add("blomers_scheduler_history_writable", "Whether the copy of the history can be put on disk",
           health.error.empty() ? 1 : 0);
  page.add("blomers_scheduler_history_size_bytes", "Size of the copy of the history",
           static_cast<double>(health.size.count));
  page.add("blomers_scheduler_history_holes", "Holes in the copy that are being filled from agents",
           static_cast<double>(copy.holes_being_filled()));
}

}  // namespace blomers::service
