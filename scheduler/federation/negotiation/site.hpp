// One member of a community: logic over messages and a clock, with no socket, thread or store of its own.
#pragma once

#include "scheduler/federation/negotiation/hosted_jobs.hpp"
#include "scheduler/federation/negotiation/negotiator.hpp"

namespace blomers::federation {

/// Call `tick` at `next_due`, which any other call may change.
class Site {
 public:
  struct Sighting {
    Contact site;
    int hops = 0;
    std::string profile;
  };

  /// `stored` are the agreements that were not settled when it last stopped.
  Site(Context surroundings, std::vector<Agreement> stored);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  /// `from` is vouched for by the caller.
  void receive(const Contact& from, const Message& message);
  void tick();
  Instant next_due() const;

  /// Asks every site whether it has what `work` needs, and gives the answers that come within `wait`.
  void survey(Work work, Seconds wait, std::function<void(std::vector<Sighting>)> done);

  const Contact& self() const { return here_.self; }
  const Strategy& strategy() const { return here_.strategy; }
  void configure(Strategy strategy, HostingRules terms);
  Overlay& overlay() { return overlay_; }
  Negotiator& negotiator() { return negotiator_; }
  Delegations& delegations() { return delegations_; }
  HostedJobs& guests() { return guests_; }

 private:
  struct Survey {
    Instant due;
    std::map<SiteId, Sighting> sightings;
    std::function<void(std::vector<Sighting>)> done;
  };

  void answer(const Contact& from, const Query& query);
  void take(const Contact& from, const Offer& offer);

  Context here_;
  Overlay overlay_;
  Router router_;
  Delegations delegations_;
  Negotiator negotiator_;
  HostedJobs guests_;
  std::map<Serial, Survey> surveys_;
};

}  // namespace blomers::federation
