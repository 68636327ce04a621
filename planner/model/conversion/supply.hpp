// What a pool offers, in the flat problem's terms: amounts in columns, capacity over time, and links.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/model/gpu_supply.hpp"
#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"
#include "planner/model/problem.hpp"

namespace blomers::model {

/// The order of a problem's amounts. A resource that no task asks for gets no column.
class Columns {
 public:
  Columns(std::span<const Job> jobs, const Pool& pool);

  Amounts demand(const Task& task) const;
  Amounts pool_demand(const Task& task) const;
  Amounts offer(const Node& node, const Sizes& used) const;
  Amounts pool_offer(const Pool& pool) const;

 private:
  Amounts amounts(Sizes sizes) const;

  bool memory_ = false;
  bool disk_ = false;
  std::vector<std::string> node_resources_;
  std::vector<std::string> pool_resources_;
  GpuColumns gpus_;
};

/// Fills in the nodes and the links of a problem that has its tasks and the pool's capacity. Owners'
/// hours are expanded well past the likely end of the work, and at most two years past its release.
void add_supply(Problem& problem, const Pool& pool, const Columns& columns, Timestamp origin);

}  // namespace blomers::model
