// What the methods "jobs.*" must know of jobs that are at other sites, or have come from them.
#pragma once

#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

class RemoteJobs {
 public:
  virtual ~RemoteJobs() = default;

  /// The unfinished jobs that are in another site's queue, and not in ours.
  virtual std::vector<queue::JobId> delegated_jobs() const = 0;
  /// Adds the site, and the progress there, to a job's entry in "jobs.list".
  virtual void describe(const db::JobRow& row, Json& summary) const = 0;
  /// Throws an InputError if the job is delegated or hosted.
  virtual void require_local(const db::JobRow& row) const = 0;
  /// Cancels the job if it is delegated. Throws an RpcError if that cannot be stored.
  virtual void recall(queue::JobId id) = 0;

  /// Whether another site has the job's runs, so that `get` and `explain` must answer for it.
  virtual bool runs_remotely(const db::JobRow& row) const = 0;
  /// Answers "jobs.get" with `summary` and the host's runs and attempts.
  virtual void get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) = 0;
  virtual void explain(const wire::Call& call, const db::JobRow& row) = 0;

  /// For a job that is still here: a change to its explanation, which any thread may make.
  virtual std::function<void(Json& explanation)> remark_on(queue::JobId id) const = 0;
};

}  // namespace blomers::service
