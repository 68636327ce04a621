// What the running tasks hold, and so what can start this moment whatever the plan says.
#pragma once

#include <string>

#include "planner/model/pool.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"

namespace blomers::queue {

class FreeResources {
 public:
  /// The pool must outlive it.
  FreeResources(const Queue& queue, const model::Pool& pool, Timestamp now);

  /// Whether it fits now, and beside the outside load that is forecast for the coming `span`.
  bool fits(const model::Node& node, const Demand& demand, Seconds span = Seconds{0}) const;
  /// The least that the node offers over that span.
  model::Sizes offered(const model::Node& node, Seconds span = Seconds{0}) const;
  /// Negative `times` give back.
  void take(const std::vector<std::string>& nodes, const Demand& demand, int times = 1);
  int cores_held(const std::string& node) const;

 private:
  const model::Pool& pool_;
  Timestamp now_;
  Holdings held_;
};

}  // namespace blomers::queue
