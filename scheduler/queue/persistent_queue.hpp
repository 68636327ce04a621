// The queue, kept in step with the journal.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/queue/state/timetable.hpp"

namespace blomers::service {

/// A job, with its stored form made beforehand and off the loop's thread.
struct Submitted {
  model::Job job;
  std::string definition;
};

class PersistentQueue {
 public:
  enum class Event { changed, job_finished };

  /// Restores the unfinished jobs. `on_event` is told whenever the set of queued jobs changes.
  PersistentQueue(wire::EventLoop& loop, const Clock& clock, db::Database& database, GroupCommit& commits,
                  std::function<void(Event)> on_event);

  queue::Queue& queue() { return queue_; }
  db::JobJournal& journal() { return journal_; }

  /// Queues all of the jobs or none, and tells `accepted` once they are on disk. With a `key` that this
  /// user has used before, it queues nothing and tells of those earlier jobs.
  void submit(const wire::Call& call, std::vector<Submitted> jobs, const std::string& file,
              const std::string& key, std::function<void(const std::vector<db::JobRow>&)> accepted);
  void cancel(const wire::Call& call, queue::JobId id, std::function<void()> cancelled);

  void hold(const wire::Call& call, queue::JobId id, bool held, std::function<void()> changed);
  /// Queues an ended job again. What it had done stays done, unless that came after a failed task.
  void retry(const wire::Call& call, queue::JobId id, std::function<void()> queued);
  /// Queues a job as the journal has it.
  void restore(const db::JobRow& row);
  /// Tells of a change to the queue or the journal that was made by other means.
  void announce(std::optional<Event> event) const;

  /// Journals what has happened to the queue already, and retires the jobs that it has finished.
  void record(const std::vector<queue::Transition>& transitions);
  /// Writes in the same transaction as what was just recorded, trying until it succeeds.
  void record(std::function<void()> write);
  /// Calls back once all that was recorded so far is on disk; at once if it is.
  void when_saved(std::function<void()> callback);
  /// Calls back whenever records have reached the disk, or the set of queued jobs has changed.
  void observe(std::function<void()> observer) { observers_.push_back(std::move(observer)); }

  /// Forgets the jobs that ended before this, a few at a time.
  void prune(Timestamp before);

 private:
  struct Record {
    std::function<void()> write;
    std::function<void()> saved;
  };

  std::vector<db::JobRow> append(const std::vector<Submitted>& jobs, const std::string& file,
                                 const std::string& key);
  void save_records();
  db::JobEnd end_of(const queue::QueuedJob& job, std::string outcome) const;

  const Clock& clock_;
  GroupCommit& commits_;
  std::function<void(Event)> on_event_;
  db::JobJournal journal_;
  queue::Queue queue_;
  std::int64_t tasks_being_added_ = 0;
  std::vector<std::function<void()>> observers_;
  std::vector<Record> unsaved_;
  std::set<queue::JobId> finishing_;  ///< their ends are written, but they are still in the queue
  bool saving_ = false;
  wire::Timer retry_;
};

}  // namespace blomers::service
