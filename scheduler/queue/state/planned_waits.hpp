// Tells the planner which other jobs each queued job still waits for.
#pragma once

#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// Leaves each of the schedule's jobs only the dependencies that are pending. Gives the jobs that wait for
/// one whose end cannot be planned, since it is held, lacks a dispatcher or is at another site.
std::set<JobId> keep_pending_dependencies(Schedule& schedule, const Queue& queue);

}  // namespace blomers::queue
