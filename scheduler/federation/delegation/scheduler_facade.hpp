// All that the federation needs of its own scheduler's queue, plan and pool.
#pragma once

#include <functional>

#include "db/journal/job_journal.hpp"
#include "scheduler/federation/negotiation/agreement.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::federation {

/// A queued job, and its place in the current plan. Valid until the queue changes.
struct JobStatus {
  const queue::QueuedJob& queued;
  bool planned = false;  ///< false until a plan covers it
  bool unplaced_or_late = false;
  std::optional<Timestamp> expected_end;
  bool estimated = true;  ///< false if that end is only what the plan assumes
};

struct PoolStatus {
  model::Pool pool;
  std::int64_t free_cores = 0;
  std::size_t jobs = 0;
  std::size_t running_jobs = 0;
};

struct NodeMatch {
  std::size_t fitting = 0;
  std::size_t fitting_now = 0;
};

struct AvailableNode {
  std::string name;
  bool is_local = false;  ///< its agent runs on the scheduler's machine
};

class SchedulerFacade {
 public:
  struct Hooks {
    std::function<void()> queue_changed;
    std::function<void()> plan_changed;
    std::function<queue::Search(Seconds round)> search;  ///< an empty result means the planner alone
  };

  using Save = std::function<void(JobId)>;

  virtual ~SchedulerFacade() = default;

  virtual void connect(Hooks hooks) = 0;

  virtual std::vector<JobId> queued_jobs() const = 0;
  /// Nothing if the job is not in the queue.
  virtual std::optional<JobStatus> status(JobId id) const = 0;
  /// It also has the jobs that have ended or are delegated.
  virtual const db::JobJournal& journal() const = 0;

  // Each of these moves a job and runs `save` in one transaction. If it throws, nothing has changed.
  /// Takes the job out of the queue, and leaves it unfinished in the journal.
  virtual void delegate(JobId id, const Save& save) = 0;
  virtual void take_back(JobId id, const Save& save) = 0;
  virtual void end_delegated(JobId id, const db::JobEnd& end, const Save& save) = 0;
  /// `serial` is added to the job's name if that is taken.
  virtual void add_hosted(model::Job job, Serial serial, const Save& save) = 0;
  virtual void end_hosted(JobId id, const std::string& outcome, const Save& save) = 0;

  /// Calls back once the plan reflects every change so far.
  virtual void when_planned(std::function<void()> callback) = 0;
  /// Plans a job behind all that is queued. Answers with the period from now to its end, or with nothing
  /// if it fits nowhere or would delay another job. `make_job` runs on another thread, and may throw.
  virtual void try_job(std::function<model::Job()> make_job,
                       std::function<void(std::optional<model::Period>)> answer) = 0;
  /// The planner's thread count; nothing while it is searching.
  virtual std::optional<int> idle_threads() const = 0;

  virtual PoolStatus pool_status() const = 0;
  /// The nodes for the job's first task; nothing if the pool cannot run it.
  virtual std::optional<NodeMatch> match(const model::Job& job) const = 0;
  virtual std::optional<AvailableNode> any_available_node() const = 0;
};

}  // namespace blomers::federation
