// What the plan cannot tell of why a job waits: absent dispatchers, engines' own queues, and restores.
#pragma once

#include "planner/explain/explanation.hpp"
#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// Made on the loop's thread, for a queued job. Any thread may apply it.
class DispatcherFindings {
 public:
  /// Only the job's `owner` sees its attempts' messages.
  DispatcherFindings(const PersistentQueue& jobs, const Attempts& attempts, queue::JobId id, bool owner);

  void add_to(explain::Explanation& explanation) const;

 private:
  void find_absent_holders(const queue::Queue& queue, const Attempts& attempts);

  bool is_tentative_ = false;
  bool is_stuck_ = false;
  std::vector<explain::Finding> own_;
  /// By node: what to do about the tasks there that have lost their dispatcher.
  std::map<std::string, std::string> remedies_;
};

}  // namespace blomers::service
