// Keeps agreements on disk, in one transaction with the jobs that they move.
#pragma once

#include "scheduler/federation/negotiation/agreement.hpp"
#include "scheduler/federation/scheduler_parts.hpp"

namespace blomers::service {

class AgreementStore {
 public:
  /// Takes the jobs that are away out of the queue, which it has just restored whole.
  explicit AgreementStore(const SchedulerParts& parts);

  /// As `LocalScheduler::enact`.
  bool enact(federation::Agreement& agreement);

  /// Those that a site needs when it starts.
  std::vector<federation::Agreement> needed() const;
  std::vector<federation::Agreement> latest(int count) const;
  std::optional<federation::Agreement> latest_of(queue::JobId job) const;
  /// 0 if there is none.
  queue::JobId guest_under(const federation::SiteId& home, federation::Serial serial) const;

 private:
  void move_at_home(const federation::Agreement& agreement, const PersistentQueue::AlsoWrite& save) const;
  void move_as_host(const federation::Agreement& agreement, const PersistentQueue::AlsoWrite& save) const;

  const SchedulerParts& at_;
};

}  // namespace blomers::service
