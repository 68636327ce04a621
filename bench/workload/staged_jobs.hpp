// Generates jobs of several stages, and a pool of mixed multi-core nodes to run them.
#pragma once

#include <cstdint>

#include "core/random.hpp"
#include "planner/model/problem.hpp"

namespace blomers::bench {

struct Workload {
  int tasks = 1000;  ///< at least; the last job is whole
  int nodes = 12;
  std::uint64_t seed = 1;
  /// Any run times and speeds, and core counts that are no powers of two, so that little fits exactly.
  bool irregular = false;
};

model::Problem staged_jobs(const Workload& workload);

/// Adds one more such job.
void add_staged_job(model::Problem& problem, bool irregular, Random& random);

}  // namespace blomers::bench
