// What nodes' owners have to do with a job's wait: its frozen tasks, and the nodes that are paused.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// Made on the loop's thread. Any thread may apply it.
class PauseFindings {
 public:
  PauseFindings(const queue::Queue& queue, const Attempts& attempts, nodes::LivePool& pool, queue::JobId id);

  void add_to(explain::Explanation& explanation) const;

 private:
  std::vector<explain::Finding> of_tasks_;
  std::map<std::string, std::string> paused_;  ///< what follows "is paused", by node
  bool is_all_frozen_ = false;                 ///< of the job's running tasks
  bool has_waiting_tasks_ = false;
};

}  // namespace blomers::service
