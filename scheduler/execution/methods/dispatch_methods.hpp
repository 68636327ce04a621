// The methods "dispatch.*", and the notification "dispatch.orders".
#pragma once

#include "scheduler/execution/task_execution.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

void add_dispatch_methods(wire::Methods& methods, TaskExecution& execution);

}  // namespace blomers::service
