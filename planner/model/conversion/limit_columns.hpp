// Puts quotas and limits on running tasks into a flat problem, where every search and the verifier keep them.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "planner/model/limits.hpp"
#include "planner/model/problem.hpp"

namespace blomers::model {

/// A limit becomes a resource of the pool, unless the tasks could never pass it: then it leaves no trace.
///
/// Booking slows with the number of such resources and the square of their tasks. Past a budget, a limit
/// becomes precedence instead: each task waits for those whose share it takes over (a resource flow).
class LimitColumns {
 public:
  /// The pool must outlive it.
  explicit LimitColumns(const Pool& pool);

  Limits& limits() { return limits_; }

  /// Notes the problem's copies of a task. Those that are running must be in `problem.running`.
  void add(const Problem& problem, const Job& job, const Task& task, std::span<const Index> copies);
  /// Call it once, when the problem has all its tasks and the pool's own resources.
  void apply(Problem& problem) const;

  /// One task's part of a limit.
  struct Use {
    Index task = 0;
    double amount = 0;
  };

 private:
  bool can_bind(const Problem& problem, const Limit& limit, std::span<const Use> uses) const;

  Limits limits_;
  int largest_node_ = 0;  ///< in cores
  std::map<Limit::Measure, double> in_pool_;
  std::map<Limit, std::vector<Use>> uses_;  ///< quotas come first
};

}  // namespace blomers::model
