// The subtree blomersScheduler of BLOMERS-MIB: the queue, the plan's end and the nodes at one moment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/alerts/detection/alert.hpp"
#include "scheduler/nodes/node_registry.hpp"
#include "scheduler/queue/persistent_queue.hpp"
#include "subagents/agentx/served_mib.hpp"
#include "subagents/smi/table.hpp"

namespace blomers::service {

/// A copy, which refers to none of what it was made from.
class SiteTables final : public snmp::OrderedValues {
 public:
  /// The job table lists so many of the oldest jobs. The totals count all.
  static constexpr std::size_t most_jobs = 5000;

  SiteTables(const nodes::NodeRegistry& registry, const PersistentQueue& jobs,
             const std::vector<const alerts::Alert*>& firing, Timestamp now);
  SiteTables(const SiteTables&) = delete;
  SiteTables& operator=(const SiteTables&) = delete;

  static snmp::Oid root();

  snmp::Value get(const snmp::Oid& name) override;
  std::optional<snmp::Varbind> after(const snmp::Oid& name) override;

 private:
  // The numbers are the MIB's.
  enum class NodeState { ok = 1, down, drained, paused, monitored, unmeasured };
  enum class JobState { waiting = 1, running, held, unplaced };

  struct Totals {
    double jobs = 0;
    double waiting_tasks = 0;
    double running_tasks = 0;
    double unplaced_tasks = 0;
    double late_jobs = 0;
    std::optional<Timestamp> plan_end;
    double seconds_left = 0;
    double nodes = 0;
    double down_nodes = 0;
    double alerts = 0;
  };
  struct NodeRow {
    std::string name;
    std::string location;
    NodeState state = NodeState::ok;
    std::string error;
    std::optional<Timestamp> seen;
    std::optional<alerts::Severity> severity;
    std::string alert;
  };
  struct JobRow {
    std::string name;
    std::string user;
    JobState state = JobState::waiting;
    int priority = 0;
    int tasks = 0;
    int running = 0;
    int done = 0;
    int failed = 0;
    std::optional<Timestamp> expected_end;
    std::optional<Timestamp> deadline;
  };

  static NodeState state_of(const nodes::LiveNode& node);
  void read_nodes(const nodes::NodeRegistry& registry, const std::vector<const alerts::Alert*>& firing);
  void read_jobs(const queue::Queue& queue, const queue::Schedule& schedule, Timestamp now);
  void make_tables();

  Totals totals_;
  std::vector<NodeRow> nodes_;
  std::vector<JobRow> jobs_;
  std::vector<std::uint32_t> job_ids_;
  std::vector<snmp::Table> tables_;
};

}  // namespace blomers::service
