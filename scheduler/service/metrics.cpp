#include "scheduler/service/metrics.hpp"

#include <algorithm>
#include <map>

#include "reports/formats/prometheus.hpp"

namespace blomers::service {

std::string metrics_text(const nodes::NodeRegistry& registry, const queue::Queue& queue,
                         const Planning& planning, std::size_t connections, bool journal_writable) {
  std::map<std::string, std::int64_t> nodes{{"ok", 0},         {"stale", 0},     {"drained", 0},
                                            {"unmeasured", 0}, {"monitored", 0}, {"paused", 0}};
  for (const nodes::LiveNode* node : registry.nodes()) {
    std::string status = node->unavailable;
    if (status.empty()) status = node->pause() ? "paused" : "ok";
    if (node->in_drain) status = "drained";
    ++nodes[node->is_monitored() && status != "stale" ? "monitored" : status];
  }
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
  return page.text();
}

}  // namespace blomers::service
