// Stores agreements, each in one transaction with the job that it moves.
#pragma once

#include "db/sqlite/database.hpp"
#include "scheduler/federation/delegation/scheduler_facade.hpp"

namespace blomers::federation {

class AgreementStore {
 public:
  /// Takes the delegated jobs out of the queue, which starts with every unfinished job of the journal.
  AgreementStore(const Clock& clock, db::Database& database, SchedulerFacade& scheduler);

  /// As `LocalScheduler::commit`.
  bool commit(Agreement& agreement);
  /// Deletes the agreements that are no longer needed and whose jobs have left the journal.
  void prune();

  /// Those that a site needs when it starts.
  std::vector<Agreement> needed() const;
  /// Of jobs that the journal still has, the latest first.
  std::vector<Agreement> latest(int count) const;
  std::optional<Agreement> latest_of(JobId job) const;
  /// The ID here of a hosted job; 0 if there is none.
  JobId hosted_job(const SiteId& home, Serial serial) const;

 private:
  void move_at_home(const Agreement& agreement, const SchedulerFacade::Save& save);
  void move_as_host(const Agreement& agreement, const SchedulerFacade::Save& save);
  void write(const Agreement& agreement);

  const Clock& clock_;
  db::Database& database_;
  SchedulerFacade& scheduler_;
};

}  // namespace blomers::federation
