// Admission control: a guaranteed deadline is accepted only if the plan keeps it, and every earlier one.
#pragma once

#include <deque>

#include "db/journal/promise_store.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

class Admission {
 public:
  using Jobs = std::shared_ptr<std::vector<Submitted>>;

  Admission(wire::Executor& executor, db::Database& database, GroupCommit& commits,
            const PersistentQueue& jobs, Planning& planning)
      : executor_(executor), store_(database), commits_(commits), jobs_(jobs), planning_(planning) {}

  /// Calls `submit`, which must hand the jobs to the queue; or fails the call, with the earliest deadline
  /// that can be promised. `key` is that of the submission.
  void admit(const wire::Call& call, Jobs jobs, const std::string& key, std::function<void()> submit);

 private:
  struct Request {
    wire::Call call;
    Jobs jobs;
    std::string key;
    std::function<void()> submit;
  };

  void check_first();
  void accept_first(bool from_scratch);
  void drop_first();

  wire::Executor& executor_;
  db::PromiseStore store_;
  GroupCommit& commits_;
  const PersistentQueue& jobs_;
  Planning& planning_;
  std::deque<Request> requests_;  ///< checked one at a time, so that no room is promised twice
  wire::Executor::Submit worker_ = executor_.make_worker(2);
};

}  // namespace blomers::service
