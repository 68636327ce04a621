// Does a command's work in a process that outlives the terminal.
#pragma once

#include <functional>

#include "core/arguments/command_line.hpp"
#include "core/json_fwd.hpp"

namespace blomers::cli {

/// Lets the parent return, with this result.
using Detach = std::function<void(const Json& result)>;

/// Forks, so call it before any thread is made. The child does `work` in a session of its own, with a log
/// file as its standard error, and returns the status of that work. The parent waits until the child detaches
/// or exits, and shows the log so far. It returns what `report` makes of the result, which also has the
/// child's "pid" and "log"; or the child's status, if there is no result.
ExitStatus run_detached(const std::function<ExitStatus(const Detach&)>& work,
                        const std::function<ExitStatus(const Json&)>& report);

}  // namespace blomers::cli
