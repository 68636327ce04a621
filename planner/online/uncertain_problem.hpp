// A planning problem whose run times are only means, with how far each may be off.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "planner/search/builder/instance.hpp"

namespace blomers::online {

using model::Index;
using model::never;
using model::none;
using model::Time;

/// Run times are taken to be log-normal, and these are standard deviations of the logarithm.
struct Spread {
  double own = 0;
  double shared = 0;  ///< of an error that is the same for its whole family
  Index family = 0;
  bool is_reservation = false;  ///< it has no command, and begins by the clock

  double total() const;
};

/// The mean time that is left of a task of this spread, which has run for `age` and is `short_of_mean` from
/// its mean run time. That is negative once it has overrun.
Time time_left(Time short_of_mean, Time age, double spread);

/// The inverse: how far from its mean a task is that has `left` to go.
Time short_of_mean(Time left, Time age, double spread);

/// Made once, then shared by all threads.
class UncertainProblem {
 public:
  /// `spreads` are by task. `problem` must outlive it.
  UncertainProblem(const model::Problem& problem, std::vector<Spread> spreads);

  const model::Problem& problem() const { return problem_; }
  const planner::Instance& instance() const { return instance_; }
  const Spread& spread(Index task) const { return spreads_[task]; }

  /// What a node offers over time, before any task.
  const planner::Timeline& offer(Index node) const { return offers_[node]; }
  /// What a task holds on each of its nodes. It may point into `buffer`.
  planner::Units demand(Index task, double cores, std::vector<double>& buffer) const;

  /// Whether tasks may leave the plan's nodes and order. They may not if the plan is about more than when
  /// jobs end, or if it places tasks near their data.
  bool allows_list_scheduling() const;

  /// One draw of each task's true run time over the planned one; of the time left, for a running task.
  std::vector<double> draw_factors(Random& random) const;

 private:
  const model::Problem& problem_;
  planner::Instance instance_;
  std::vector<Spread> spreads_;
  std::vector<planner::Timeline> offers_;
};

}  // namespace blomers::online
