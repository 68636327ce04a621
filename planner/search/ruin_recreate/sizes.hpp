// How much of the pool each task takes, with resources priced by their scarcity.
#pragma once

#include <vector>

#include "planner/search/builder/instance.hpp"

namespace blomers::planner {

/// By task, with a mean of about 1. A resource that is half as busy as the scarcest counts for
/// next to nothing, so cores decide in one pool and memory or GPUs in another.
std::vector<double> task_sizes(const Instance& instance);

}  // namespace blomers::planner
