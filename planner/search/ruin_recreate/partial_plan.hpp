// A plan from which tasks can be removed, and into which they can be inserted again.
#pragma once

#include <span>
#include <vector>

#include "planner/search/builder/bookings.hpp"

namespace blomers::planner {

/// A removed task holds no resources but keeps its times, which its predecessors and successors
/// go on respecting. So precedence holds throughout, and is checked between neighbours alone.
class PartialPlan {
 public:
  /// A task that is booked on a node, and may be removed.
  struct Occupant {
    float start;
    float end;
    Index task;
  };

  explicit PartialPlan(const Instance& instance);

  /// `job_dues` says by when each job must end.
  void load(const model::Plan& plan, std::vector<Time> job_dues);

  /// Due times only ever move later.
  void postpone(const std::vector<Time>& job_dues);

  Time job_due(Index task) const { return job_dues_[instance_.problem().tasks[task].job]; }
  const model::Plan& plan() const { return plan_; }
  const model::Placement& at(Index task) const { return plan_.placements[task]; }
  std::span<const Occupant> occupants(Index node) const { return occupants_[node]; }
  bool booked(Index task) const { return positions_[task] != none; }

  /// Running tasks and those on several nodes stay where they are.
  bool movable(Index task) const;

  void remove(Index task);
  void insert(Index task, const model::Placement& placement);

  /// Changes the times of a removed task, without booking it.
  void set_times(Index task, const model::Placement& placement) { plan_.placements[task] = placement; }

  /// The first start and last end that the task's job and neighbours allow on a node.
  Time ready(Index task, Index node);
  Time due(Index task, Index node);

  /// Slides the node's tasks within `reach` of `time` away from it, which gathers their slack there.
  void gather_slack(Index node, Time time, Time reach);

  Bookings& bookings() { return bookings_; }

  /// The work done since the last call, in the steps of `WorkBudget`.
  std::int64_t take_steps() { return bookings_.take_steps() + std::exchange(steps_, 0); }

 private:
  void add_occupant(Index task);
  void slide(Index task, Time time, Time reach);

  const Instance& instance_;
  Bookings bookings_;
  model::Plan plan_;
  std::vector<Time> job_dues_;
  std::vector<std::vector<Occupant>> occupants_;
  std::vector<Index> positions_;  ///< of each task among its node's occupants
  std::vector<std::pair<float, Index>> sliding_;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::planner
