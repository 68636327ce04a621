// Adjusts the planner's copy of a job by what its attempts have shown, and the queue by that copy.
#pragma once

#include "planner/model/pool.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::queue {

/// Gives more memory to the tasks that ran out, keeps tasks off the nodes that the job avoids, and draws
/// them to the nodes that have their files already. `planned` starts as the job's definition.
void adjust_for_planning(const QueuedJob& job, const model::Pool& pool, Timestamp now, model::Job& planned);

/// Gives the queue what the schedule's plan assumed: the ends of running commands, and raised memory.
void follow_estimates(const Schedule& schedule, Queue& queue);

}  // namespace blomers::queue
