// What a schedule with a window keeps of its coarse part, for the next plan and for explanations.
#pragma once

#include <set>

#include "planner/model/pool.hpp"
#include "scheduler/queue/coarse/rough_times.hpp"

namespace blomers::queue {

struct Backlog {
  RoughTimes times;
  model::Pool pool;               ///< with the software that any queued job needs
  std::set<JobId> partly_placed;  ///< the jobs of the window that also have tasks outside the placements
};

}  // namespace blomers::queue
