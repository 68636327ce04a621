// A job's entry in "jobs.list", which most methods "jobs.*" answer with.
#pragma once

#include <string>

#include "scheduler/execution/task_execution.hpp"
#include "scheduler/queue/queries/remote_jobs.hpp"

namespace blomers::service {

/// On the loop's thread only.
class JobSummaries {
 public:
  /// A brief entry has only what a table of jobs shows, and no count that is 0 or flag that is false.
  enum class Detail { whole, brief };

  JobSummaries(const PersistentQueue& jobs, const Planning& planning, const TaskExecution& execution)
      : jobs_(jobs), planning_(planning), execution_(execution) {}

  void set_remote_jobs(const RemoteJobs& jobs) { remote_jobs_ = &jobs; }

  Json of(const db::JobRow& row) const;
  /// As JSON text, which a long list needs: a tree costs several times as much.
  std::string text_of(const db::JobRow& row, Detail detail = Detail::whole) const;
  /// The same by ID; empty if there is no such job.
  std::string text_of(queue::JobId id, Detail detail = Detail::whole) const;

 private:
  class Entry;

  void write_ended(const db::JobRow& row, Entry& json) const;
  void write_progress(const queue::QueuedJob& job, Entry& json) const;
  void write_plan(const queue::QueuedJob& job, Entry& json) const;

  const PersistentQueue& jobs_;
  const Planning& planning_;
  const TaskExecution& execution_;
  const RemoteJobs* remote_jobs_ = nullptr;
};

}  // namespace blomers::service
