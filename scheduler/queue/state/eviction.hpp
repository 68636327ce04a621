// Which restartable tasks are worth stopping: to move them off a slow node, or to let urgent work in.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/queue/state/jobs/free_resources.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

struct Eviction {
  JobId job = 0;
  std::string task;
  std::string reason;  ///< for people
};

/// A stopped task is taken to begin again from nothing, so a gain is never overstated.
class Evictions {
 public:
  /// All must outlive it.
  Evictions(const Queue& queue, const Schedule& schedule, Timestamp now);

  /// The speed at which our tasks run on the node, which is less if they hold more cores than it offers.
  /// Nothing if the node is not measured.
  std::optional<double> speed_on(const std::string& node) const;

  /// The part of its idle speed that this is; 1 if the node is not measured.
  double load_factor_on(const std::string& node) const;

  /// For a running task that was promised to take `promised` on a node of `planned_speed`.
  std::optional<Eviction> move(const QueuedJob& job, const std::string& copy, Seconds promised,
                               double planned_speed);

  /// The tasks to stop on one node for the first urgent task that gains more by it than they lose.
  std::vector<Eviction> preempt(const std::function<bool(JobId, const std::string& copy)>& can_stop);

 private:
  struct Victim {
    const QueuedJob* job = nullptr;
    const std::string* copy = nullptr;
    const Run* run = nullptr;
  };

  std::vector<Eviction> clear(const model::Node& node, const std::vector<Victim>& victims,
                              const QueuedJob& urgent, const model::PlacedTask& placed);

  const Queue& queue_;
  const Schedule& schedule_;
  Timestamp now_;
  FreeResources room_;
  std::unordered_map<std::string_view, const model::Node*> nodes_;
};

}  // namespace blomers::queue
