// Ruin and recreate: fits a plan into earlier due times, by removing late tasks and reinserting them.
#pragma once

#include <vector>

#include "planner/genetic/parts.hpp"
#include "planner/genetic/work_budget.hpp"
#include "planner/search/ruin_recreate/time_windows.hpp"

namespace blomers::planner {

/// Each move ruins one or two small regions of the plan, and recreates them from their own tasks and a
/// few unplaced ones. It is accepted, as in simulated annealing, if the unplaced tasks weigh no more than
/// before, or only a little. So large unplaced tasks are exchanged for smaller ones, until those fit.
class RuinAndRecreate {
 public:
  RuinAndRecreate(const Instance& instance, const Parts& parts);

  /// False if a task that cannot move, or a chain that cannot shrink, is in the way.
  bool begin(const model::Plan& plan, std::vector<Time> job_dues, WorkBudget& budget);

  /// Whether every task was placed. It gives up after `patience` steps without progress.
  bool run(std::int64_t patience, Random& random, WorkBudget& budget);

  /// Postpones due times, so that another `run` can go on from where the last gave up.
  void relax(const std::vector<Time>& job_dues);

  /// Its placements keep the due times once `run` has succeeded.
  const model::Plan& plan() const { return partial_.plan(); }

 private:
  struct Region {
    Index node;
    Time from;
    Time until;
  };
  struct Removed {
    Index task;
    model::Placement before;
    bool was_placed;
    double priority = 0;
  };

  void perturb(Random& random);
  void move(Random& random);
  Region random_point(Index task, Random& random);
  void ruin(Region region, Random& random);
  bool recreate(double affordable_loss, Random& random);
  bool try_insert(const Removed& removed, const Region& region, bool late, Random& random);
  void accept();
  void undo();

  const Instance& instance_;
  const Parts& parts_;
  PartialPlan partial_;
  TimeWindows windows_;
  std::vector<double> sizes_;
  std::vector<double> weights_;  ///< sizes, raised for tasks that have long been unplaced
  Time mean_duration_ = 0;
  std::vector<char> open_nodes_;
  std::vector<Index> unplaced_;
  Region slack_{};
  int moves_at_slack_ = 0;
  std::vector<Region> regions_;
  std::vector<Removed> removed_;
  std::vector<Index> nearby_;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::planner
