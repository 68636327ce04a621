// Fits a plan into earlier due times, by lifting what sticks out and trading it into the gaps.
#pragma once

#include <vector>

#include "planner/genetic/parts.hpp"
#include "planner/genetic/work_budget.hpp"
#include "planner/search/ruin_recreate/time_windows.hpp"

namespace blomers::planner {

/// Each move empties one or two small patches of the plan, and refills them from their own tasks
/// and a few homeless ones. It stands if the homeless weigh no more than before, or only a little.
/// So large homeless tasks are traded for ever smaller ones, until those fit the gaps that remain.
class RuinAndRecreate {
 public:
  RuinAndRecreate(const Instance& instance, const Parts& parts);

  /// False if a task that cannot move, or a chain that cannot shrink, is in the way.
  bool begin(const model::Plan& plan, std::vector<Time> job_dues, WorkBudget& effort);

  /// Whether every task found a home. It gives up after `patience` steps without coming nearer.
  bool run(std::int64_t patience, Random& random, WorkBudget& effort);

  /// Puts off due times, so that another `run` can go on from where the last gave up.
  void relax(const std::vector<Time>& job_dues);

  /// Its placements keep the due times once `run` has succeeded.
  const model::Plan& plan() const { return revision_.plan(); }

 private:
  struct Patch {
    Index node;
    Time from;
    Time until;
  };
  struct Lifted {
    Index task;
    model::Placement before;
    bool had_home;
    double turn = 0;
  };

  void stir(Random& random);
  void move(Random& random);
  Patch spot_for(Index task, Random& random);
  void clear_patch(Patch patch, Random& random);
  bool refill(double affordable_loss, Random& random);
  bool settle(const Lifted& lifted, const Patch& patch, bool late, Random& random);
  void keep();
  void undo();

  const Instance& instance_;
  const Parts& parts_;
  PartialPlan revision_;
  TimeWindows leeway_;
  std::vector<double> sizes_;
  std::vector<double> weights_;  ///< sizes, raised for tasks that have long been homeless
  Time mean_duration_ = 0;
  std::vector<char> open_nodes_;
  std::vector<Index> homeless_;
  Patch parting_{};
  int moves_at_parting_ = 0;
  std::vector<Patch> patches_;
  std::vector<Lifted> lifted_;
  std::vector<Index> nearby_;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::planner
