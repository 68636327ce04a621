// How far a plan is from giving each user their share of the pool.
#pragma once

#include <span>
#include <vector>

#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

/// The reference is generalised processor sharing: an ideal pool that is divided without loss among
/// the users who have work, in proportion to their shares, and first serves those who have used least.
class FairShare {
 public:
  explicit FairShare(const Instance& instance);

  /// Whether several users wait for the same nodes or resources.
  bool contested() const { return jobs_by_user_.size() > 1; }

  /// Core-seconds at speed 1.
  double work(Index job) const { return work_[job]; }

  /// The work that the whole pool does in a second.
  double power() const { return power_; }

  /// Usage divided by share, once the job's user has had `work` more. The lowest is served first.
  double virtual_time(Index job, double work) const;

  /// How long jobs end after the ideal pool has done as much for their user, as the mean over users
  /// of the mean over their jobs. The order of one user's jobs is free.
  Time delay(std::span<const Time> job_ends) const;

 private:
  struct Knot {
    double virtual_time;
    Time time;
    double slope;
  };

  Time time_of(double virtual_time) const;

  const model::Problem& problem_;
  std::vector<double> work_;
  double power_ = 1e-9;
  std::vector<std::vector<Index>> jobs_by_user_;  ///< of the users who have a rival
  std::vector<Knot> knots_;
};

/// Core-seconds at speed 1.
double work_of(const Instance& instance, Index task);

}  // namespace blomers::planner
