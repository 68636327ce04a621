// Judges whether the other jobs that a job waits for let it run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "scheduler/queue/state/jobs/queue.hpp"

namespace blomers::service {

/// It stores nothing of its own: the queue and the journal say all, so a restart changes no verdict. Use one
/// only while neither changes.
class DependencyJudge {
 public:
  /// From best to worst.
  enum class Verdict { met, pending, impossible };

  struct Review {
    queue::QueuedJob::Awaited awaited;
    queue::QueuedJob::Numbers awaiting;    ///< the copies that wait for their counterparts
    queue::QueuedJob::Numbers impossible;  ///< those that can never run
  };

  DependencyJudge(const queue::Queue& queue, const db::JobJournal& journal)
      : queue_(queue), journal_(journal) {}

  Review review(const queue::QueuedJob& job);
  /// By the dependencies that go copy by copy, for a copy with this index.
  Verdict judge_copy(const model::Job& job, std::optional<int> index);
  /// A job that the journal has forgotten holds nothing back.
  Verdict judge(const model::JobDependency& dependency, std::optional<int> index = std::nullopt);
  /// The first dependency that keeps all of the job from ever running, if there is one.
  std::optional<model::JobDependency> obstacle_of(const model::Job& job);

  /// "the success of job 12 "train"", for people.
  std::string describe(const model::JobDependency& dependency) const;

 private:
  struct OtherJob {
    std::optional<db::JobRow> row;
    std::optional<queue::QueuedJob> stored;  ///< read only if its tasks are asked about
    bool was_read = false;
  };

  Verdict judge_whole(const model::Job& job, std::vector<model::JobDependency>& pending);
  bool has_untouched_counterparts(const model::Job& job) const;
  const queue::QueuedJob* tasks_of(OtherJob& other) const;

  const queue::Queue& queue_;
  const db::JobJournal& journal_;
  std::map<queue::JobId, OtherJob> others_;
};

/// Gives the dependencies of a job their IDs. `own_id` is 0 for a new job. Throws an InputError if one names
/// no earlier job, or no task of it.
void resolve_dependencies(model::Job& job, queue::JobId own_id, const db::JobJournal& journal);

}  // namespace blomers::service
