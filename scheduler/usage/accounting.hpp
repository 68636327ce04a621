// Records what each attempt and reservation held and used, and which tasks used more memory than they asked
// for.
#pragma once

#include "db/journal/usage_store.hpp"
#include "scheduler/execution/task_execution.hpp"
#include "scheduler/usage/energy_meter.hpp"

namespace blomers::service {

/// An attempt's use is written with its end, so it counts exactly once.
class Accounting {
 public:
  Accounting(wire::Executor& executor, db::Database& database, PersistentQueue& jobs, Planning& planning,
             nodes::LivePool& pool, TaskExecution& execution);

  /// What is stored, and what still runs. Rows may have the same keys.
  std::vector<db::UsageRow> usage(const db::UsageQuery& query) const;
  /// Merges the hours of old days. Call it now and then.
  void compact();

 private:
  std::vector<db::UsageRow> rows_of(const Attempt& attempt, const orders::Status& status,
                                    EnergyMeter::Energy energy) const;
  void record_attempt(const Attempt& attempt, const orders::Status& status);
  void record(std::vector<db::UsageRow> rows);

  const Clock& clock_;
  db::UsageStore store_;
  PersistentQueue& jobs_;
  const Attempts& attempts_;
  EnergyMeter energy_;
  Timestamp compacted_;
  std::unique_ptr<wire::Executor::Timer> energy_timer_;
};

}  // namespace blomers::service
