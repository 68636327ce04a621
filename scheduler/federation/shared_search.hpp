// Searching together: lends idle time to neighbours' plans, and borrows theirs for a large one of our own.
#pragma once

#include <atomic>

#include "scheduler/federation/links/inbound_links.hpp"
#include "scheduler/federation/links/outbound_links.hpp"
#include "scheduler/federation/live_site.hpp"
#include "scheduler/federation/scheduler_parts.hpp"

namespace blomers::service {

class SharedSearch {
 public:
  struct Tally {
    std::int64_t lent = 0;      ///< rounds searched for others
    std::int64_t received = 0;  ///< valid plans from others
    std::int64_t adopted = 0;   ///< those that beat our own
  };

  SharedSearch(const SchedulerParts& parts, InboundLinks& border, OutboundLinks& outbound, LiveSite& site);

  void opt_in(bool willing) { willing_ = willing; }
  const Tally& tally() const { return tally_; }

 private:
  void lend(const wire::Call& call);
  queue::Search search_for_round(Seconds span);

  const SchedulerParts& at_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  bool willing_ = false;
  bool lending_ = false;
  std::shared_ptr<std::atomic<bool>> needed_here_;
  Tally tally_;
  Worker loans_{1, 2};
};

}  // namespace blomers::service
