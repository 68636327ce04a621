// The parts of a scheduler that its dealings with other sites work on.
#pragma once

#include "db/federation/site_store.hpp"
#include "scheduler/queue/planning.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

struct SchedulerParts {
  wire::EventLoop& loop;
  const Clock& clock;
  wire::Methods& methods;
  db::Database& database;
  GroupCommit& commits;
  PersistentQueue& jobs;
  Planning& planning;
  nodes::LivePool& pool;

  db::SiteStore store() const { return db::SiteStore(database); }
};

}  // namespace blomers::service
