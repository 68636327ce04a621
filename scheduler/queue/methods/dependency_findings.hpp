// What an explanation says of the other jobs that a job waits for, or waited for in vain.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

/// Made on the loop's thread. Any thread may apply it.
class DependencyFindings {
 public:
  DependencyFindings(const PersistentQueue& jobs, const db::JobRow& row);

  void add_to(explain::Explanation& explanation) const;

 private:
  std::vector<explain::Finding> findings_;
  bool waits_ = false;
};

}  // namespace blomers::service
