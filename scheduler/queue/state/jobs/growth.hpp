// Puts the tasks that a running task has yielded into its job's definition.
#pragma once

#include <string>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::queue {

struct Growth {
  /// Has a new definition of the task that yields it, and tasks that all follow from that one.
  model::Job part;
  /// Waiting tasks that go. A name that ends in "+" stands for all that start with it.
  std::vector<std::string> replaces;
};

/// The tasks that waited for `source`, or for one that is replaced, now wait for the last of the new ones.
/// Throws an InputError if `growth` breaks its rules. Repeated names and cycles are left to the job's reader.
model::Job grown_job(const model::Job& job, const std::string& source, const Growth& growth);

}  // namespace blomers::queue
