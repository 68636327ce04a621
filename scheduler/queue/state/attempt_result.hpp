// What becomes of a task when an attempt at it has ended.
#pragma once

#include "protocol/orders/status.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::queue {

/// Marks the running task as done or failed, or lets it wait for another attempt. Gives that change, and
/// then those of the tasks that are skipped as a result.
std::vector<Transition> apply_attempt_result(QueuedJob& job, const std::string& copy,
                                             const orders::Status& status, Timestamp now);

/// Ends a task as cancelled, or marks it to end so if its command is running. Gives the changes likewise;
/// none if it has ended.
std::vector<Transition> cancel_task(QueuedJob& job, const std::string& copy, Timestamp now);

}  // namespace blomers::queue
