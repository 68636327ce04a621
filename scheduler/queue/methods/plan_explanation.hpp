// Explains a queued job by the schedule in force, whether that places it task by task or only coarsely.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::service {

/// `task` may be empty. Throws an InputError if the job has no such task.
explain::Explanation explain_planned_job(const queue::Schedule& schedule, const queue::QueuedJob& job,
                                         const std::string& task, Timestamp now);

}  // namespace blomers::service
