// Finds a host for each job that needs one, as in the Contract Net protocol: query, rank the offers,
// propose. Each further round asks more sites (an expanding-ring search), and may relax the deadline.
#pragma once

#include <map>
#include <set>

#include "scheduler/federation/negotiation/delegations.hpp"
#include "scheduler/federation/negotiation/no_offer_cache.hpp"
#include "scheduler/federation/negotiation/router.hpp"

namespace blomers::federation {

/// A missing time is no limit.
struct HostRequest {
  Work work;
  std::optional<Timestamp> wanted_end;
  std::optional<Timestamp> latest_end;  ///< past this, the job is better off at home
};

/// How the search for a host is going.
struct SearchProgress {
  int rounds = 0;
  int offers = 0;
  int refusals = 0;
  bool given_up = false;
};

class Negotiator {
 public:
  Negotiator(Context& context, Router& router, Delegations& delegations)
      : context_(context), router_(router), delegations_(delegations) {}

  /// Starts to look for a host, or changes the request of a search that has begun.
  void seek(JobId job, HostRequest request);
  /// Stops looking. An agreement that is under way stands.
  void withdraw(JobId job);
  /// Restarts every search that is paused or has given up, as when more sites can be reached.
  void renew();

  void receive(const Contact& from, const Offer& offer);
  void answered(const Agreement& agreement);
  void tick();
  Instant next_due() const;

  std::optional<SearchProgress> progress(JobId job) const;

 private:
  enum class Phase { paused, asking, proposing, given_up };

  struct Bid {
    Contact site;
    Timestamp end;
  };

  struct Search {
    HostRequest request;
    Serial topic = 0;
    Phase phase = Phase::paused;
    Instant due;
    int attempt = 0;
    std::size_t round = 0;      ///< how many of this attempt's have begun
    bool single_round = false;  ///< this attempt has one round only, since its kind recently got no offer
    int offers_before = 0;      ///< the count when this attempt began
    std::optional<Timestamp> latest;
    std::vector<Bid> bids;
    SearchProgress progress;
  };

  void advance(JobId job, Search& search);
  bool propose_best(JobId job, Search& search);
  void begin_round(Search& search);
  void enter(JobId job, Search& search, Phase phase, Seconds span = Seconds{0});

  Context& context_;
  Router& router_;
  Delegations& delegations_;
  std::map<JobId, Search> searches_;
  std::map<Serial, JobId> topics_;
  std::set<std::pair<Instant, JobId>> due_searches_;  ///< of the searches that are paused or asking
  int asking_ = 0;
  NoOfferCache no_offers_;
};

}  // namespace blomers::federation
