#include "scheduler/service/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace blomers::service {
namespace {

class Exposition {
 public:
  void gauge(std::string_view name, std::string_view help, auto value) {
    declare(name, help);
    text_ += fmt::format("blomers_scheduler_{} {}\n", name, value);
  }

  /// The keys are ours, never a user's, so they need no escaping.
  void gauges(std::string_view name, std::string_view help, std::string_view label,
              const std::map<std::string, std::int64_t>& values) {
    declare(name, help);
    for (const auto& [key, value] : values)
      text_ += fmt::format("blomers_scheduler_{}{{{}=\"{}\"}} {}\n", name, label, key, value);
  }

  std::string take() { return std::move(text_); }

 private:
  void declare(std::string_view name, std::string_view help) {
    text_ +=
        fmt::format("# HELP blomers_scheduler_{0} {1}\n# TYPE blomers_scheduler_{0} gauge\n", name, help);
  }

  std::string text_;
};

}  // namespace

std::string metrics_text(const nodes::NodeRegistry& registry, const queue::Queue& queue,
                         const Planning& planning, std::size_t connections, bool journal_writable) {
  std::map<std::string, std::int64_t> nodes{{"ok", 0}, {"stale", 0}, {"drained", 0}, {"unmeasured", 0}};
  for (const nodes::LiveNode* node : registry.nodes())
    ++nodes[node->unavailable.empty() ? "ok" : node->unavailable];
  std::map<std::string, std::int64_t> tasks{{"waiting", 0}, {"running", 0}, {"done", 0}};
  for (const auto& [id, job] : queue.jobs()) {
    tasks["waiting"] += job.task_count() - job.running() - job.done();
    tasks["running"] += job.running();
    tasks["done"] += job.done();
  }
  const model::PlanRecord& plan = planning.schedule()->plan;

  Exposition page;
  page.gauges("nodes", "Nodes in the network map.", "status", nodes);
  page.gauge("jobs", "Jobs in the queue.", queue.jobs().size());
  page.gauges("tasks", "Tasks of the jobs in the queue.", "state", tasks);
  page.gauge("unplaced_tasks", "Tasks that fit nowhere.", plan.unplaced.size());
  page.gauge("late_jobs", "Jobs planned to miss their deadline.",
             std::ranges::count_if(plan.jobs, [](const auto& job) { return job.lateness > 0; }));
  page.gauge("plan_end_timestamp_seconds", "When all planned work ends.",
             unix_seconds(plan.origin) + plan.makespan);
  page.gauge("plan_bound_timestamp_seconds", "No plan ends before this.",
             unix_seconds(plan.origin) + plan.lower_bound);
  page.gauge("searching", "Whether the planner is at work.", static_cast<int>(planning.searching()));
  page.gauge("connections", "Open connections from clients and enrolled agents.", connections);
  page.gauge("journal_writable", "Whether changes can be put on disk.", static_cast<int>(journal_writable));
  return page.take();
}

}  // namespace blomers::service
