// Which of their GPUs the running tasks hold, and which a task that starts now should get.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "planner/model/pool.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"

namespace blomers::queue {

class GpuAssignment {
 public:
  using Ids = std::vector<std::string>;
  using Nodes = std::unordered_map<std::string_view, const model::Node*>;

  /// A running task that was given no devices, as a reservation is, holds those that it would get now.
  GpuAssignment(const Queue& queue, const Nodes& nodes);

  /// Best fit, so that the larger and the empty ones stay for the tasks that need them. Empty if too few
  /// are free.
  Ids choose(const model::Node& node, const model::Requirement& need) const;
  void hold(const std::string& node, const Ids& ids, const model::Requirement& need);

 private:
  struct Held {
    bool whole = false;
    Bytes shared;
  };

  std::map<std::pair<std::string, std::string>, Held> held_;  ///< by node and ID
};

}  // namespace blomers::queue
