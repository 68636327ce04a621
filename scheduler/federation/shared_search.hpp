// Shares the planner's search with neighbours: searches for them when idle, and asks them about large plans.
#pragma once

#include <atomic>

#include "core/worker.hpp"

#include "scheduler/federation/delegation/live_site.hpp"
#include "scheduler/federation/delegation/scheduler_facade.hpp"
#include "scheduler/federation/links/inbound_links.hpp"
#include "scheduler/federation/links/outbound_links.hpp"

namespace blomers::federation {

class SharedSearch {
 public:
  struct Tally {
    std::int64_t lent = 0;      ///< rounds searched for others
    std::int64_t received = 0;  ///< valid plans from others
    std::int64_t adopted = 0;   ///< those that beat our own
  };

  SharedSearch(wire::EventLoop& loop, const Clock& clock, const SchedulerFacade& scheduler,
               InboundLinks& inbound, OutboundLinks& outbound, LiveSite& site);

  void opt_in(bool enabled) { enabled_ = enabled; }
  const Tally& tally() const { return tally_; }

  /// Stops a search for another site, since this one may now need its threads.
  void interrupt() {
    if (interrupted_) *interrupted_ = true;
  }
  /// As `SchedulerFacade::Hooks::search`.
  queue::Search search_for_round(Seconds span);

 private:
  void lend(const wire::Call& call);

  wire::EventLoop& loop_;
  const Clock& clock_;
  const SchedulerFacade& scheduler_;
  OutboundLinks& outbound_;
  LiveSite& site_;
  bool enabled_ = false;
  bool lending_ = false;
  std::shared_ptr<std::atomic<bool>> interrupted_;
  Tally tally_;
  Worker worker_{1, 2};
};

}  // namespace blomers::federation
