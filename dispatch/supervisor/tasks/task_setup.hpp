// What a task finds when it starts: its variables, and the file of its script.
#pragma once

#include <string>
#include <vector>

#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// What the name of an attempt's script ends with. The file goes when the attempt ends.
constexpr const char* script_ending = ".script";

/// Writes the order's script, if it has one, and gives the task's variables as "NAME=value": those
/// `inherited` that it keeps, and then the order's. Throws an Error.
std::vector<std::string> set_up_task(const orders::Order& order, const Spool& spool,
                                     std::vector<std::string> inherited);

/// For a process that runs only this task: unsets its own variables that the task must not inherit.
void unset_uninherited_variables(const orders::Order& order);

}  // namespace blomers::dispatch
