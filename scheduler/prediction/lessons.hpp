// Teaches the pool's learner from finished tasks, and keeps what it learns across restarts.
#pragma once

#include "db/foresight/foresight_store.hpp"
#include "db/scheduler/ledger.hpp"
#include "scheduler/execution/attempts.hpp"
#include "scheduler/nodes/live_pool.hpp"
#include "scheduler/prediction/settings.hpp"

namespace blomers::service {

/// Only successes teach, since a failure ends when it will.
class Lessons {
 public:
  Lessons(db::Database& database, Ledger& ledger, pool::LivePool& pool, Attempts& attempts);

  /// Gives the pool all that is stored if run times are to be learned, and otherwise nothing.
  void configure(const ForesightSettings& settings);

 private:
  void learn(const queue::QueuedJob& job, const Attempt& attempt, const orders::Status& status);

  db::ForesightStore store_;
  Ledger& ledger_;
  pool::LivePool& pool_;
  bool learning_ = false;
};

}  // namespace blomers::service
