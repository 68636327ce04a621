// Decides what a retry keeps of a job's earlier runs.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "planner/model/job.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::service {

struct RetryPlan {
  queue::QueuedJob::Numbers forgotten;  ///< by the earlier definition
  std::vector<std::string> strays;      ///< runs of tasks that it does not have, which are forgotten too
  int kept = 0;
  /// Copies that are kept, but whose values have moved within their sweep: the old name, and the new.
  std::vector<std::pair<std::string, std::string>> renamed;
};

/// A run is kept if it succeeded or failed harmlessly, `after` defines the same work as `before`, and nothing
/// that it waits for has failed or changed. What a task asks for, and its limits, are no part of its work.
RetryPlan plan_retry(const queue::JobDefinition& before, const model::Job& after,
                     const db::JobJournal& journal, queue::JobId id);

/// For only the named tasks of a job that has ended. Throws an InputError.
RetryPlan plan_retry(queue::QueuedJob ended, const std::vector<std::string>& names);

/// `corrected` as the next definition of the job `stored`. It keeps the name and the user, and
/// whatever it does not give of the folder, variables, umask, dependencies and announcements. Throws an
/// InputError.
model::Job corrected_definition(const model::Job& stored, model::Job corrected);

}  // namespace blomers::service
