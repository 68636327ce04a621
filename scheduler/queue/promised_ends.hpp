// Keeps the first expected end of each job, so that its user can compare it with the real one.
#pragma once

#include <map>

#include "db/journal/promise_store.hpp"
#include "scheduler/queue/state/schedule.hpp"

namespace blomers::service {

/// A promise is stored with its job's next progress, and so costs no commit of its own.
class PromisedEnds {
 public:
  explicit PromisedEnds(db::Database& database) : database_(database) {}

  /// An end counts once it rests on an estimate, and the job is free to run.
  void note(const queue::Schedule& schedule, const queue::Queue& queue);
  /// Inside a transaction.
  void save(queue::JobId id);
  void forget(queue::JobId id) { noted_.erase(id); }
  std::optional<db::PromisedEnd> of(queue::JobId id) const;

 private:
  struct Noted {
    db::PromisedEnd end;
    bool saved = false;
  };

  db::Database& database_;
  std::map<queue::JobId, Noted> noted_;  ///< of queued jobs
  queue::JobId last_seen_ = 0;
};

}  // namespace blomers::service
