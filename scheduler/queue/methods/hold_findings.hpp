// Says which of a job's tasks are held. They are not in the plan, so its explanation cannot.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

/// Made on the loop's thread. Any thread may apply it.
class HoldFindings {
 public:
  /// `job` may be null, and `task` empty.
  HoldFindings(const queue::QueuedJob* job, const std::string& task);

  void add_to(explain::Explanation& explanation) const;

 private:
  std::optional<explain::Finding> finding_;
};

}  // namespace blomers::service
