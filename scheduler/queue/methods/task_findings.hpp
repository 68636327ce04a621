// Says which of an unfinished job's tasks are held or have failed. The plan has neither, so its explanation
// cannot.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

/// Made on the loop's thread. Any thread may apply it.
class TaskFindings {
 public:
  /// `task` may be empty.
  TaskFindings(const queue::QueuedJob& job, const std::string& task);

  void add_to(explain::Explanation& explanation) const;

 private:
  std::optional<explain::Finding> held_;
  std::optional<explain::Finding> failed_;
};

}  // namespace blomers::service
