// When a task's predecessors have ended, and when their data has reached a node.
#pragma once

#include <vector>

#include "planner/model/plan.hpp"
#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

/// For a plan that only grows. Ask about a task once its predecessors are placed.
class Arrivals {
 public:
  explicit Arrivals(const Instance& instance);

  void clear();
  void record(Index task, const model::Placement& placement);

  /// The release or the last end of a predecessor, without transfers.
  Time ready(Index task) const;
  Time ready_on(Index task, Index node);

  /// The node whose data would reach another node last, or none.
  Index last_sender(Index task);

 private:
  struct Transfer {
    Time latest_arrival;  ///< over the slowest route
    Time sent;
    double bytes;
    Index node;
  };
  struct Gate {
    Time end = 0;
    std::vector<Transfer> transfers;
    bool sorted = false;
  };
  struct Arrival {
    Index gate = none;
    Time time = 0;
  };

  const std::vector<Transfer>& transfers_latest_first(Index gate);
  Time arrival(Index gate, Index node);

  const Instance& instance_;
  std::vector<Gate> gates_;
  std::vector<Arrival> last_asked_;  ///< by node: a stage's tasks ask the same in turn
};

}  // namespace blomers::planner
