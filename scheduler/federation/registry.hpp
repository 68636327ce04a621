// Keeps agreements on disk, in one transaction with the jobs that they move.
#pragma once

#include "scheduler/federation/negotiation/agreement.hpp"
#include "scheduler/federation/premises.hpp"

namespace blomers::service {

class Registry {
 public:
  /// Takes the jobs that are away out of the queue, which the book has just restored whole.
  explicit Registry(const Premises& premises);

  /// As `Workplace::enact`.
  bool enact(community::Agreement& agreement);

  /// Those that a site needs when it starts.
  std::vector<community::Agreement> needed() const;
  std::vector<community::Agreement> latest(int count) const;
  std::optional<community::Agreement> latest_of(queue::JobId job) const;
  /// 0 if there is none.
  queue::JobId guest_under(const community::SiteId& home, community::Serial serial) const;

 private:
  void write_at_home(const community::Agreement& agreement) const;
  void write_as_host(community::Agreement& agreement) const;
  bool match_queue(const community::Agreement& agreement) const;

  const Premises& at_;
};

/// Whether any of the job's tasks has been tried, after which it stays where it is.
bool has_begun(const queue::QueuedJob& job);

}  // namespace blomers::service
