#include "scheduler/mib/site_tables.hpp"

#include <algorithm>
#include <unordered_map>

#include "scheduler/nodes/down_cause.hpp"
#include "subagents/smi/conventions.hpp"

namespace blomers::service {
namespace {

snmp::Value date_if_any(std::optional<Timestamp> time) {
  return time ? snmp::as_date(*time) : snmp::Value{};
}

}  // namespace

SiteTables::SiteTables(const nodes::NodeRegistry& registry, const PersistentQueue& jobs,
                       const std::vector<const alerts::Alert*>& firing, Timestamp now) {
  read_nodes(registry, firing);
  read_jobs(jobs.queue(), *jobs.timetable().schedule(), now);
  make_tables();
}

snmp::Oid SiteTables::root() {
  return snmp::blomers_oid({6});
}

SiteTables::NodeState SiteTables::state_of(const nodes::LiveNode& node) {
  if (node.in_drain || node.unavailable == "drained") return NodeState::drained;
  if (node.unavailable == "stale") return NodeState::down;
  if (node.is_monitored()) return NodeState::monitored;
  if (node.unavailable == "unmeasured") return NodeState::unmeasured;
  return node.pause() ? NodeState::paused : NodeState::ok;
}

void SiteTables::read_nodes(const nodes::NodeRegistry& registry,
                            const std::vector<const alerts::Alert*>& firing) {
  const std::unordered_map<std::string_view, alerts::NodeAlerts> worst = alerts::by_node(firing);
  for (const nodes::LiveNode* node : registry.nodes()) {
    NodeRow& row = nodes_.emplace_back(NodeRow{node->name, node->site, state_of(*node), "", node->seen});
    if (!node->unavailable.empty()) row.error = nodes::down_cause(*node, registry);
    if (row.state == NodeState::down) ++totals_.down_nodes;
    const auto found = worst.find(node->id);
    if (found == worst.end() || found->second.worst->silenced) continue;
    row.severity = found->second.worst->severity;
    row.alert = found->second.worst->message;
  }
  totals_.nodes = static_cast<double>(nodes_.size());
  totals_.alerts = static_cast<double>(std::ranges::count(firing, false, &alerts::Alert::silenced));
}

void SiteTables::read_jobs(const queue::Queue& queue, const queue::Schedule& schedule, Timestamp now) {
  const model::PlanRecord& plan = schedule.plan;
  for (const model::PlannedJob& job : plan.jobs) {
    totals_.unplaced_tasks += job.unplaced;
    if (job.lateness > 0) ++totals_.late_jobs;
  }
  if (!queue.jobs().empty() && plan.makespan > 0) {
    totals_.plan_end = plan.origin + Seconds{plan.makespan};
    totals_.seconds_left = (plan.origin + Seconds{plan.makespan} - now).count();
  }
  totals_.jobs = static_cast<double>(queue.jobs().size());
  for (const auto& [id, job] : queue.jobs()) {
    totals_.running_tasks += job.running();
    totals_.waiting_tasks += job.waiting();
    if (jobs_.size() == most_jobs) continue;
    JobRow row{job.job().name, job.job().user, JobState::waiting, job.job().priority, job.task_count(),
               job.running(),  job.done(),     job.failed(),      std::nullopt,       job.job().deadline};
    const model::PlannedJob* const planned = schedule.planned(id);
    if (planned != nullptr && planned->end)
      row.expected_end =
          plan.origin + Seconds{planned->prediction ? planned->prediction->expected : *planned->end};
    if (planned != nullptr && planned->unplaced > 0) row.state = JobState::unplaced;
    if (job.running() > 0) row.state = JobState::running;
    if (job.held()) row.state = JobState::held;
    jobs_.push_back(std::move(row));
    job_ids_.push_back(static_cast<std::uint32_t>(id));
  }
}

void SiteTables::make_tables() {
  using snmp::as_gauge;
  using snmp::as_integer;
  using snmp::as_text;
  const std::vector<snmp::Column<Totals>> totals{
      [](const Totals& t) { return as_gauge(t.jobs); },
      [](const Totals& t) { return as_gauge(t.waiting_tasks); },
      [](const Totals& t) { return as_gauge(t.running_tasks); },
      [](const Totals& t) { return as_gauge(t.unplaced_tasks); },
      [](const Totals& t) { return as_gauge(t.late_jobs); },
      [](const Totals& t) { return date_if_any(t.plan_end); },
      [](const Totals& t) { return as_gauge(t.seconds_left); },
      [](const Totals& t) { return as_gauge(t.nodes); },
      [](const Totals& t) { return as_gauge(t.down_nodes); },
      [](const Totals& t) { return as_gauge(t.alerts); },
  };
  const std::vector<snmp::Column<NodeRow>> nodes{
      [](const NodeRow& n) { return as_text(n.name); },
      [](const NodeRow& n) { return as_text(n.location); },
      [](const NodeRow& n) { return as_integer(static_cast<int>(n.state)); },
      [](const NodeRow& n) { return as_text(n.error); },
      [](const NodeRow& n) { return date_if_any(n.seen); },
      [](const NodeRow& n) { return as_integer(n.severity ? static_cast<int>(*n.severity) + 2 : 1); },
      [](const NodeRow& n) { return as_text(n.alert); },
  };
  const std::vector<snmp::Column<JobRow>> jobs{
      [](const JobRow& j) { return as_text(j.name); },
      [](const JobRow& j) { return as_text(j.user); },
      [](const JobRow& j) { return as_integer(static_cast<int>(j.state)); },
      [](const JobRow& j) { return as_integer(j.priority); },
      [](const JobRow& j) { return as_gauge(j.tasks); },
      [](const JobRow& j) { return as_gauge(j.running); },
      [](const JobRow& j) { return as_gauge(j.done); },
      [](const JobRow& j) { return as_gauge(j.failed); },
      [](const JobRow& j) { return date_if_any(j.expected_end); },
      [](const JobRow& j) { return date_if_any(j.deadline); },
  };
  tables_ = {{snmp::below(root(), {1}), totals_, totals},
             {snmp::below(root(), {2}), nodes_, snmp::indexes_by_name(nodes_), nodes},
             {snmp::below(root(), {3}), jobs_, job_ids_, jobs}};
}

snmp::Value SiteTables::get(const snmp::Oid& name) {
  for (const snmp::Table& table : tables_) {
    if (snmp::Value value = table.get(name); value.type != snmp::Type::no_such_object) return value;
  }
  return {snmp::Type::no_such_object};
}

std::optional<snmp::Varbind> SiteTables::after(const snmp::Oid& name) {
  for (const snmp::Table& table : tables_) {
    if (std::optional<snmp::Varbind> found = table.next(name)) return found;
  }
  return std::nullopt;
}

}  // namespace blomers::service
