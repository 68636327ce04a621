// A scheduler's membership of a federation: all that the rest of the service sees of it.
#pragma once

#include <memory>

#include "db/scheduler/group_commit.hpp"
#include "scheduler/access/access_control.hpp"
#include "scheduler/federation/delegation/scheduler_facade.hpp"
#include "scheduler/federation/settings.hpp"
#include "scheduler/queue/queries/remote_jobs.hpp"
#include "wire/methods.hpp"

namespace blomers::federation {

/// Leaves the overlay when it is destroyed.
class Federation {
 public:
  virtual ~Federation() = default;

  /// A change of `trust_sockets` takes a restart.
  virtual void configure(const Settings& settings) = 0;
  virtual service::RemoteJobs& remote_jobs() = 0;
};

/// Adds the methods "sites.*". `self` needs no ID, which comes from the pool's authority.
std::unique_ptr<Federation> start_federation(wire::Methods& methods, wire::EventLoop& loop,
                                             const Clock& clock, db::Database& database,
                                             service::GroupCommit& commits,
                                             service::AccessControl& access_control,
                                             SchedulerFacade& scheduler, Contact self,
                                             const Settings& settings);

}  // namespace blomers::federation
