// What becomes of a task when an attempt at it has ended.
#pragma once

#include "protocol/orders/status.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::queue {

/// Marks the running task as done or failed, or lets it wait for another attempt.
Transition apply_attempt_result(QueuedJob& job, const std::string& copy, const orders::Status& status,
                                Timestamp now);

/// Ends a reservation as cancelled, and marks a command to end so.
Transition cancel_running_task(QueuedJob& job, const std::string& copy, Timestamp now);

}  // namespace blomers::queue
