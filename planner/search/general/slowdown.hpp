// What waiting costs under the policy of least slowdown.
#pragma once

#include <span>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::planner {

/// A job's delay counts in inverse proportion to its length, which alone would starve long jobs. So
/// the fourth power of its whole wait counts too, and in time outweighs any newcomer. Its user's share
/// multiplies both.
class Slowdown {
 public:
  /// `soonest_ends` are by job, in an empty pool.
  Slowdown(const model::Problem& problem, std::span<const model::Time> soonest_ends);

  /// The cost of the job's next second of delay.
  double urgency(model::Index job) const { return jobs_[job].cost(1); }

  /// The mean delay past the soonest ends, weighted by cost.
  model::Time delay(std::span<const model::Time> job_ends) const;

 private:
  struct Terms {
    model::Time soonest_end;
    model::Time length;
    model::Time age;
    double share;

    double cost(model::Time delay) const;
  };

  std::vector<Terms> jobs_;
  double total_urgency_ = 0;
};

}  // namespace blomers::planner
