// The process that waits for a local task, so that the task and its outcome outlive the dispatcher.
#pragma once

#include <string_view>

namespace blomers::dispatch {

/// The local engine starts its own program again under this name, which must then call `run_supervisor`.
constexpr std::string_view supervisor_name = "task-supervisor";

/// Makes the attempts that standard input orders, one at a time, until it closes.
int run_supervisor();

}  // namespace blomers::dispatch
