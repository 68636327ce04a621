// The parts of a scheduler that its dealings with other sites work on.
#pragma once

#include "db/community/site_store.hpp"
#include "scheduler/queue/planning.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

struct Premises {
  wire::EventLoop& loop;
  const Clock& clock;
  wire::Methods& methods;
  db::Database& database;
  Ledger& ledger;
  JobBook& book;
  Planning& planning;
  pool::LivePool& pool;

  db::SiteStore store() const { return db::SiteStore(database); }
};

}  // namespace blomers::service
