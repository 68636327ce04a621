// The queue, kept in step with the journal.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "db/journal/job_journal.hpp"
#include "scheduler/queue/timetable.hpp"
#include "scheduler/service/ledger/ledger.hpp"

namespace blomers::service {

/// A job, with its stored form made beforehand and off the loop's thread.
struct Submitted {
  model::Job job;
  std::string definition;
};

class JobBook {
 public:
  enum class Event { changed, job_finished };

  /// Restores the unfinished jobs. `on_event` is told whenever the set of queued jobs changes.
  JobBook(wire::EventLoop& loop, const Clock& clock, db::Database& database, Ledger& ledger,
          std::function<void(Event)> on_event);

  queue::Queue& queue() { return queue_; }
  db::JobJournal& journal() { return journal_; }

  /// Queues all of the jobs or none, and tells `accepted` once they are on disk. With a `key` that this
  /// user has used before, it queues nothing and tells of those earlier jobs.
  void submit(const wire::Call& call, std::vector<Submitted> jobs, const std::string& file,
              const std::string& key, std::function<void(const std::vector<db::JobRow>&)> accepted);
  void cancel(const wire::Call& call, queue::JobId id, std::function<void()> cancelled);

  /// Journals what has happened to the queue already, and retires the jobs that it has finished.
  void record(std::vector<queue::Transition> transitions);

  /// Forgets the jobs that ended before this, a few at a time.
  void prune(Timestamp before);

 private:
  void restore(const db::JobRow& row);
  std::vector<db::JobRow> append(const std::vector<Submitted>& jobs, const std::string& file,
                                 const std::string& key);
  void save_transitions();
  db::JobEnd end_of(const queue::QueuedJob& job, std::string outcome) const;

  const Clock& clock_;
  Ledger& ledger_;
  std::function<void(Event)> on_event_;
  db::JobJournal journal_;
  queue::Queue queue_;
  std::int64_t tasks_being_added_ = 0;
  std::vector<queue::Transition> unsaved_;
  bool saving_ = false;
  wire::Timer retry_;
};

std::string_view name_of(queue::Run::State state);

}  // namespace blomers::service
