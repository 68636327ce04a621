// The methods that submit, change and explain jobs.
#pragma once

#include "scheduler/execution/task_execution.hpp"
#include "scheduler/queue/admission.hpp"
#include "scheduler/queue/methods/large_requests.hpp"
#include "scheduler/queue/queries/job_queries.hpp"
#include "wire/methods.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::service {

class JobMethods {
 public:
  JobMethods(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, PersistentQueue& jobs,
             Planning& planning, nodes::LivePool& pool, Admission& admission, TaskExecution& execution);

  /// Before any method is called.
  void set_remote_jobs(RemoteJobs& jobs) {
    remote_jobs_ = &jobs;
    queries_.set_remote_jobs(jobs);
  }
  /// `check` may refuse a new definition, by throwing an InputError.
  void check_jobs_with(std::function<void(const model::Job&)> check) { check_ = std::move(check); }

 private:
  void submit(const wire::Call& call);
  void cancel(const wire::Call& call);
  void cancel_tasks(const wire::Call& call, const db::JobRow& row);
  void modify(const wire::Call& call);
  void explain(const wire::Call& call);
  void hold(const wire::Call& call, bool held);
  void retry(const wire::Call& call);
  void requeue(const wire::Call& call);

  /// On another thread if they are large.
  void read_params(const wire::Call& call, const Worker::Work& read);
  db::JobRow own_job_named_in(const wire::Call& call);
  void require_changeable(const db::JobRow& row) const;
  std::function<void()> reply_with_job(const wire::Call& call, const db::JobRow& row);

  wire::EventLoop& loop_;
  const Clock& clock_;
  PersistentQueue& jobs_;
  Planning& planning_;
  nodes::LivePool& pool_;
  Admission& admission_;
  TaskExecution& execution_;
  RemoteJobs* remote_jobs_ = nullptr;
  std::function<void(const model::Job&)> check_;
  JobQueries queries_;
  LargeRequests large_requests_;
  Worker readings_{1, 16};  ///< of large submissions
  Worker answers_{1, 64};
};

}  // namespace blomers::service
