// Random problems with every kind of constraint.
#pragma once

#include <cstdint>

#include "planner/model/problem.hpp"

namespace blomers::test {

struct ProblemKind {
  int tasks = 20;
  int nodes = 4;
  /// Whole seconds throughout, no running work, and no aim but the makespan.
  bool enumerable = false;
};

model::Problem random_problem(std::uint64_t seed, const ProblemKind& kind);

}  // namespace blomers::test
