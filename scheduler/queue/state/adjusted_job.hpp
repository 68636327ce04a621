// Adjusts the planner's copy of a job by what its attempts have shown.
#pragma once

#include "planner/model/pool.hpp"
#include "scheduler/queue/state/queued_job.hpp"

namespace blomers::queue {

/// Gives more memory to the tasks that ran out, keeps tasks off the nodes that the job avoids, and draws
/// them to the nodes that have their files already. `planned` starts as the job's definition.
void adjust_for_planning(const QueuedJob& job, const model::Pool& pool, Timestamp now, model::Job& planned);

}  // namespace blomers::queue
