// What may keep a task from starting although its node has room: quotas, limits on running tasks, drains
// and its GPUs.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "planner/model/limits.hpp"
#include "scheduler/queue/state/jobs/gpu_assignment.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// For one round of starts, in which no task ends. It works out only what it is asked about, so tasks that
/// nothing limits cost next to nothing. A `run` has its nodes, cores, start and expected end.
class StartLimits {
 public:
  /// Both must outlive it.
  StartLimits(const Queue& queue, const Schedule& schedule);

  /// Whether it passes no quota or limit, and runs into no drain. One that does should keep no room.
  bool is_within_limits(const QueuedJob& job, const std::string& copy, const Run& run);
  /// Whether it leaves enough of its quotas for the jobs that the plan starts first. Where nodes are filled
  /// one after another, early starts on the first could otherwise keep a quota from an urgent job on the
  /// last.
  bool is_its_turn(const QueuedJob& job, const std::string& copy, const Run& run);
  /// Whether it is within its limits, and its GPUs are free. If they are not, they are kept from the tasks
  /// that are asked about later.
  bool allows(const QueuedJob& job, const std::string& copy, const Run& run);
  /// Counts a task that was allowed, and gives `run` its GPUs. Call it just before the start is recorded.
  void take(const QueuedJob& job, const std::string& copy, Run& run);

 private:
  /// A job's ready tasks that the plan starts next.
  struct Waiting {
    JobId job = 0;
    double amount = 0;
  };

  std::vector<model::Claim> claims_of(const QueuedJob& job, const std::string& copy, int cores);
  double room_after(const model::Claim& claim, const QueuedJob& claimant);
  double held(const model::Limit& limit, const QueuedJob& claimant);
  double held_by(const QueuedJob& job, const model::Limit& limit);
  double planned_ahead(const model::Limit& quota, JobId job, Timestamp now);
  void list_waiting(Timestamp now);
  bool runs_into_drain(const Run& run) const;
  /// Null if the node has no devices to hand out for this need.
  const model::Node* node_with_gpus(const std::string& name, const model::Requirement* need) const;
  GpuAssignment& gpus();

  const Queue& queue_;
  const Schedule& schedule_;
  model::Limits limits_;
  GpuAssignment::Nodes nodes_;  ///< those with GPUs or drains
  std::map<model::Limit, double> held_;
  std::optional<std::map<model::Limit, std::vector<Waiting>>> waiting_;  ///< in the plan's order
  std::optional<GpuAssignment> gpus_;
  std::map<const model::Node*, std::vector<const model::GpuFilter*>> awaited_;
};

}  // namespace blomers::queue
