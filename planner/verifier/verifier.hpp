// Checks a plan against every constraint of its problem, with no code of the search.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "planner/model/plan.hpp"
#include "planner/model/problem.hpp"

namespace blomers::verifier {

struct Fault {
  enum class Kind {
    malformed,      ///< a wrong number of placements, an index out of range or a time that is no number
    unplaced,       ///< left out, though it has room and all that it waits for is placed
    node,           ///< outside its node set, or on one node twice
    cores,          ///< outside its range
    duration,       ///< not the run time on those nodes with those cores
    release,        ///< before its job's start or the origin
    precedence,     ///< before the end of a task that it waits for
    transfer,       ///< before its data has arrived
    capacity,       ///< a node is short of a resource, or closed
    pool_capacity,  ///< the pool is short of a resource
    moved,          ///< running work is not where it was
    makespan,       ///< not the last end
    bound,          ///< the lower bound is above the makespan
  };

  Kind kind = Kind::malformed;
  model::Index task = model::none;
  std::string text;
};

constexpr std::size_t max_faults = 20;

/// The first faults; none if the plan is valid. Times may be off by a microsecond.
std::vector<Fault> verify(const model::Problem& problem, const model::Plan& plan);

/// Throws an Error with the first fault, if there is one.
void require_valid(const model::Problem& problem, const model::Plan& plan);

}  // namespace blomers::verifier
