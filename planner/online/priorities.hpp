// The order in which ready tasks are offered free cores: by the plan between jobs, and by upward rank within.
#pragma once

#include <vector>

#include "planner/model/plan.hpp"
#include "planner/online/uncertain_problem.hpp"

namespace blomers::online {

/// The settings of list scheduling. The defaults do well on most work, and sampling may find better.
struct Tuning {
  /// How far the risk of a long run keeps an uncertain task off slow nodes; 0 for not at all.
  double caution = 1;
  /// A task takes a slow free core, rather than wait, if its chain then ends within this part of the time
  /// left.
  double fill = 0.9;
  /// It takes the slowest free core on which its chain ends within this part.
  double thrift = 0;
  /// How far tasks of many cores move ahead, since they fit few gaps.
  double width_weight = 0.3;
  /// The plan's order in place of upward rank.
  bool keeps_order = false;

  friend bool operator==(const Tuning&, const Tuning&) = default;
};

class Priorities {
 public:
  /// Jobs of one user, priority and deadline that came together. Only the end of the last matters.
  struct Batch {
    int tier = 0;        ///< a lower one goes first: by tight deadlines, and then by priority
    double stretch = 0;  ///< the seconds in which it gets one core-second at speed 1
  };

  /// Tasks that `plan` leaves unplaced are never started. `problem` must outlive it.
  Priorities(const UncertainProblem& problem, model::Plan plan, const Tuning& tuning);

  const UncertainProblem& problem() const { return problem_; }
  const model::Plan& plan() const { return plan_; }
  const Tuning& tuning() const { return tuning_; }

  /// The tasks that have yet to start.
  const std::vector<Index>& order() const { return order_; }
  /// In that order, or none.
  Index position(Index task) const { return tasks_[task].position; }
  /// The longest chain of tasks after it, each on its best node.
  Time tail(Index task) const { return tasks_[task].tail; }
  /// Its cautious run time over its mean.
  double risk(Index task) const { return tasks_[task].risk; }
  /// Core-seconds at speed 1.
  double work(Index task) const { return tasks_[task].work; }

  const std::vector<Batch>& batches() const { return batches_; }
  Index batch_of(Index task) const { return tasks_[task].batch; }
  /// A reservation comes before every tier.
  int tier(Index task) const {
    return problem_.spread(task).is_reservation ? -1 : batches_[batch_of(task)].tier;
  }
  /// The first tasks that are planned on a node, of those that a later tier must leave room for; by tier.
  const std::vector<Index>& protected_on(Index node) const { return protected_[node]; }

 private:
  struct Entry {
    Index position = none;
    Index batch = 0;
    Time tail = 0;
    double risk = 1;
    double work = 0;
  };

  void find_tails();
  void form_batches();
  void measure_stretches();
  void sort_tasks();
  void list_protected(const std::vector<Index>& by_start);

  const UncertainProblem& problem_;
  model::Plan plan_;
  Tuning tuning_;
  std::vector<Entry> tasks_;
  std::vector<Batch> batches_;
  std::vector<Index> order_;
  std::vector<std::vector<Index>> protected_;
};

/// The tasks that `plan` places and that are not running, each after those that it waits for.
std::vector<Index> by_planned_start(const planner::Instance& instance, const model::Plan& plan);

}  // namespace blomers::online
