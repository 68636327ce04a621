// The size of a job, as its limits and its user count it.
#pragma once

#include <cstdint>

#include "planner/model/job.hpp"

namespace blomers::model {

/// Each copy of a task counts as one.
inline std::int64_t task_count(const Job& job) {
  std::int64_t count = 0;
  for (const Task& task : job.tasks) count += copy_count(task);
  return count;
}

}  // namespace blomers::model
