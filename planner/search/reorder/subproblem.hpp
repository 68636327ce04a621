// The tasks of a plan that a local search may reorder, with the limits that the other tasks set them.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "planner/model/plan.hpp"
#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

/// Some jobs are to end sooner, while none ends after its due time.
struct Target {
  std::vector<Index> jobs;
  Time end = 0;            ///< of those jobs, in the plan
  std::vector<Time> dues;  ///< by job
};

/// It numbers its tasks in order of their starts. Transfers are left out.
struct Subproblem {
  std::vector<Index> tasks;                                   ///< their indexes in the problem
  std::array<std::vector<std::vector<Index>>, 2> neighbours;  ///< predecessors, then successors
  std::vector<Time> release;
  std::vector<Time> due;
  std::vector<char> in_target;

  Index size() const { return static_cast<Index>(tasks.size()); }
};

/// Whether the tasks have too many dependencies to list each one.
bool has_too_many_arcs(const Instance& instance);

/// Tasks that are not `movable` keep their times. Empty if one of them ends the target, or if the tasks
/// have too many dependencies.
std::optional<Subproblem> make_subproblem(const Instance& instance, const model::Plan& plan,
                                          const Target& target, const std::vector<char>& movable);

/// Gives `tasks` these starts. They keep their durations.
void move_tasks(std::span<const Index> tasks, std::span<const Time> starts, model::Plan& plan);

}  // namespace blomers::planner
