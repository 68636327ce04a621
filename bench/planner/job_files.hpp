// Public problems written as the job and pool files that a user would write, and read as those are.
#pragma once

#include <string>
#include <string_view>

#include "planner/model/conversion/named_problem.hpp"

namespace blomers::bench {

/// What is added to a problem. None of it changes the best makespan.
enum class Setting {
  plain,
  deadline,  ///< 30 days away, for every job
  beside,    ///< one unrelated small job, on a node of 4 cores
  /// The small job is another user's and has a higher priority. Every node runs a task for another
  /// minute and closes after a month, and HEFT's plan is in force.
  service,
};

/// Throws an InputError for an unknown name.
Setting parse_setting(const std::string& name);

/// For how long the setting's running tasks delay every plan.
model::Time delay_of(Setting setting);

/// Each machine is a node of one core, and each job a chain of tasks that need their nodes.
model::NamedProblem jobshop_as_jobs(std::string_view text, const std::string& file, Setting setting);

/// A project in Patterson's format is one job on one large node, and its resources are the pool's.
model::NamedProblem project_as_jobs(std::string_view text, const std::string& file, Setting setting);

}  // namespace blomers::bench
