// The jobs that have not finished, and what each user has lately had of the pool.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::queue {

/// IDs after this one are for jobs that are only tried in a copy of the queue.
constexpr JobId trial_ids = JobId{1} << 62;

/// A plain value with no clock or store: a planner's thread takes a copy, and a simulator drives one.
class Queue {
 public:
  void add(QueuedJob job);
  /// Notes that a task of a queued job is running.
  void start(JobId id, const std::string& copy, Run run);
  /// See `QueuedJob::redefine`. The job's user must stay the same.
  void redefine(JobId id, model::Job job);
  /// Takes a job out, and charges its user for what it held until `now`. While commands of it run, it is
  /// stopping.
  void retire(JobId id, Timestamp now);
  /// For a job that has ended, and whose running commands keep what they hold until each is `stopped`.
  void add_stopping(QueuedJob job, Timestamp now);
  void stopped(JobId id, const std::string& copy);
  void follow_clock(Seconds step);
  /// For a copy in which to try what would happen if every job had a dispatcher.
  void assume_dispatchers();
  void charge(const std::string& user, Seconds core_time, Timestamp when);

  /// Null if there is none.
  QueuedJob* find(JobId id);
  const QueuedJob* find(JobId id) const;
  /// Also among those that are stopping.
  QueuedJob* find_any(JobId id);
  const QueuedJob* find_any(JobId id) const;
  /// The user's latest job of this name, among those with IDs below `before`.
  const QueuedJob* named(const std::string& user, const std::string& name,
                         JobId before = std::numeric_limits<JobId>::max()) const;
  /// The jobs that run tasks or hold anything, stopping ones too. Those that only wait add nothing to its
  /// cost.
  std::vector<const QueuedJob*> running_jobs() const;
  const std::map<JobId, QueuedJob>& jobs() const { return jobs_; }
  const std::map<JobId, QueuedJob>& stopping() const { return stopping_; }
  std::int64_t task_count() const { return task_count_; }

  /// Core time for fair share: that of queued jobs so far, and of earlier ones, halving each day.
  std::map<std::string, Seconds> usage(Timestamp now) const;

 private:
  struct Charge {
    Seconds core_time{0};
    Timestamp when;
  };

  /// By user, name and ID. It is built when it is first needed, so a plan's copy of the queue does not pay
  /// for it. Its keys point into the jobs' definitions.
  struct NameIndex {
    std::optional<std::set<std::tuple<std::string_view, std::string_view, JobId>>> keys;

    NameIndex() = default;
    NameIndex(const NameIndex&) {}
    NameIndex& operator=(const NameIndex&) {  // NOLINT(bugprone-unhandled-self-assignment)
      keys.reset();
      return *this;
    }
  };

  QueuedJob take_out(JobId id);

  std::map<JobId, QueuedJob> jobs_;
  std::map<JobId, QueuedJob> stopping_;
  std::set<JobId> started_;  ///< those that run tasks, and some that have lately
  std::size_t tidy_at_ = 0;  ///< the size of `started_` at which the idle ones are taken out
  mutable NameIndex names_;
  std::map<std::string, Charge> charges_;
  std::int64_t task_count_ = 0;
};

}  // namespace blomers::queue
