// What running a job has taught, put into the copy of it that the planner sees.
#pragma once

#include "planner/model/pool.hpp"
#include "scheduler/queue/state/queued_job.hpp"

namespace blomers::queue {

/// Gives more memory to the tasks that ran out, keeps tasks off the nodes that the job shuns, and draws
/// them to the nodes that have their files already. `planned` starts as the job's definition.
void apply_experience(const QueuedJob& job, const model::Pool& pool, Timestamp now, model::Job& planned);

}  // namespace blomers::queue
