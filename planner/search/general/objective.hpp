// What makes one plan better than another, under each policy.
#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "planner/model/plan.hpp"
#include "planner/search/general/fair_share.hpp"
#include "planner/search/general/slowdown.hpp"

namespace blomers::planner {

/// Compared lexicographically; lower is better.
struct Cost {
  double unplaced = 0;
  double late_jobs = 0;   ///< weighted by priority; under the policy of fewest late jobs alone
  Time lateness = 0;      ///< weighted by priority; of the jobs that an empty pool could end in time
  Time urgency = 0;       ///< for each priority but the lowest, the last end at or above it
  Time overdue = 0;       ///< the lateness of the other jobs, which must not move them ahead
  double footprint = 0;   ///< the nodes in use under packing, the steps of unevenness under even load
  Time aim = 0;           ///< the makespan or the mean wait, plus fair share, promises and preferences
  double unevenness = 0;  ///< of the nodes' loads: their deviation over their mean

  friend auto operator<=>(const Cost&, const Cost&) = default;
};

/// A task counts as taking this much longer on the node that it likes least.
inline constexpr double dislike_weight = 0.2;

class Objective {
 public:
  explicit Objective(const Instance& instance);

  Cost cost(const model::Plan& plan) const;

  /// The last end of each job, or 0.
  std::vector<Time> job_ends(const model::Plan& plan) const;

  /// For each level, the last end of a job at or above it.
  std::vector<Time> level_ends(const std::vector<Time>& job_ends) const;

  /// The place of the job's priority among those in the problem, from 0 for the lowest.
  int level(Index job) const { return levels_[job]; }

  int level_count() const { return static_cast<int>(level_count_); }

  /// By the job's longest chain alone, on its best nodes.
  Time soonest_end(Index job) const { return soonest_ends_[job]; }
  bool misses_deadline_anyway(Index job) const {
    return soonest_end(job) > problem_.jobs[job].deadline + time_grain;
  }

  const model::Problem& problem() const { return problem_; }
  const FairShare& fair_share() const { return fair_share_; }
  /// Set under the policy of least slowdown, where it stands in for fair share and promises too.
  const std::optional<Slowdown>& slowdown() const { return slowdown_; }

  /// Whether the policy counts the end of every job, and not just the last.
  bool counts_every_end() const { return slowdown_ || problem_.policy == model::Policy::shortest_wait; }

 private:
  void find_soonest_ends();
  void add_job_terms(const std::vector<Time>& job_ends, Cost& cost) const;
  void add_node_terms(const model::Plan& plan, Cost& cost) const;

  const Instance& instance_;
  const model::Problem& problem_;
  FairShare fair_share_;
  std::vector<int> levels_;
  std::size_t level_count_ = 1;
  std::vector<Time> soonest_ends_;
  std::optional<Slowdown> slowdown_;
  bool has_preferences_ = false;
};

/// Whether the order of jobs or the choice of nodes matters beyond the makespan.
bool has_other_objectives(const model::Problem& problem);

}  // namespace blomers::planner
