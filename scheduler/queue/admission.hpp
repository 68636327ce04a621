// Admission control: a guaranteed deadline is accepted only if the plan keeps it, and every earlier one.
#pragma once

#include <deque>

#include "db/federation/site_store.hpp"
#include "scheduler/queue/planning.hpp"

namespace blomers::service {

class Admission {
 public:
  using Jobs = std::shared_ptr<std::vector<Submitted>>;

  Admission(wire::EventLoop& loop, const Clock& clock, db::Database& database, GroupCommit& commits,
            PersistentQueue& jobs, Planning& planning)
      : loop_(loop), clock_(clock), store_(database), commits_(commits), jobs_(jobs), planning_(planning) {}

  /// Calls `submit`, which must hand the jobs to the book; or fails the call, with the earliest deadline
  /// that can be promised. `key` is that of the submission.
  void admit(const wire::Call& call, Jobs jobs, const std::string& key, std::function<void()> submit);

 private:
  struct Application {
    wire::Call call;
    Jobs jobs;
    std::string key;
    std::function<void()> submit;
  };

  void judge_first();
  void accept_first(bool afresh);
  void move_on();

  wire::EventLoop& loop_;
  const Clock& clock_;
  db::SiteStore store_;
  GroupCommit& commits_;
  PersistentQueue& jobs_;
  Planning& planning_;
  std::deque<Application> applications_;  ///< judged one at a time, so that no room is promised twice
  Worker trials_{1, 2};
};

}  // namespace blomers::service
