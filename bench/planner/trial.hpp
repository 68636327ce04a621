// One timed run of the planner on one problem.
#pragma once

#include <string>
#include <vector>

#include "bench/planner/job_files.hpp"
#include "core/units.hpp"
#include "planner/genetic/parts.hpp"
#include "planner/model/request.hpp"

namespace blomers::bench {

struct Trial {
  std::string format;
  std::vector<std::string> files;
  Setting setting = Setting::plain;  ///< For the formats shop and project.
  model::Request request{.threads = 2};
  planner::Parts parts;
  Seconds limit{10};
  model::Time proven_bound = 0;  ///< A plan this short ends the run.
  bool processor_time = false;   ///< Counts processor time over threads, which others' load hardly changes.
};

/// Turns off the part of that name, or throws an InputError.
void leave_out(planner::Parts& parts, const std::string& name);

/// Prints "seconds makespan bound" for each better plan. The time includes reading. Throws unless the
/// last plan is valid and places every task.
void run_trial(Trial trial);

}  // namespace blomers::bench
