// The methods "jobs.*".
#pragma once

#include "scheduler/service/jobs/planning.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

class JobMethods {
 public:
  JobMethods(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, JobBook& book,
             Planning& planning, pool::LivePool& pool);

 private:
  void submit(const wire::Call& call);
  void list(const wire::Call& call);
  void get(const wire::Call& call);
  void cancel(const wire::Call& call);
  void explain(const wire::Call& call);

  db::JobRow job_named_in(const wire::Call& call);
  Json summary_of(const db::JobRow& row) const;

  wire::EventLoop& loop_;
  const Clock& clock_;
  JobBook& book_;
  Planning& planning_;
  pool::LivePool& pool_;
  Worker readings_{1, 16};  ///< of large submissions
  Worker answers_{1, 64};
};

/// Runs `work` for `call` on `worker`, whose queue may be too full to take it.
void answer_on(Worker& worker, const wire::Call& call, std::function<void(const std::stop_token&)> work);

}  // namespace blomers::service
