// Finds a host for each job that wants one: query, rank the offers, propose; then again, wider and
// on easier terms.
#pragma once

#include <map>
#include <set>

#include "scheduler/federation/negotiation/delegations.hpp"
#include "scheduler/federation/negotiation/no_offer_cache.hpp"
#include "scheduler/federation/negotiation/router.hpp"

namespace blomers::federation {

/// A missing time is no limit.
struct Wish {
  Work work;
  std::optional<Timestamp> wanted_end;
  std::optional<Timestamp> latest_end;  ///< past which the job would rather stay
};

/// How the search for a host is going.
struct Prospects {
  int rounds = 0;
  int offers = 0;
  int refusals = 0;
  bool given_up = false;
};

class Negotiator {
 public:
  Negotiator(Context& here, Router& router, Delegations& delegations)
      : here_(here), router_(router), delegations_(delegations) {}

  /// Starts to look for a host, or changes the wish of a search that has begun.
  void seek(JobId job, Wish wish);
  /// Stops looking. An agreement that is under way stands.
  void withdraw(JobId job);
  /// Gives every search that rests or has given up a new start, as when more sites can be reached.
  void renew();

  void receive(const Contact& from, const Offer& offer);
  void answered(const Agreement& agreement);
  void tick();
  Instant next_due() const;

  std::optional<Prospects> prospects(JobId job) const;

 private:
  enum class Phase { resting, asking, proposing, given_up };

  struct Bid {
    Contact site;
    Timestamp end;
  };

  struct Search {
    Wish wish;
    Serial topic = 0;
    Phase phase = Phase::resting;
    Instant due;
    int attempt = 0;
    std::size_t round = 0;  ///< how many of this attempt's have begun
    bool is_brief = false;  ///< this attempt has one round only, since its kind is in a drought
    int offers_before = 0;  ///< this attempt
    std::optional<Timestamp> latest;
    std::vector<Bid> bids;
    Prospects prospects;
  };

  void advance(JobId job, Search& search);
  bool propose_best(JobId job, Search& search);
  void begin_round(Search& search);
  void enter(JobId job, Search& search, Phase phase, Seconds span = Seconds{0});

  Context& here_;
  Router& router_;
  Delegations& delegations_;
  std::map<JobId, Search> searches_;
  std::map<Serial, JobId> topics_;
  std::set<std::pair<Instant, JobId>> agenda_;  ///< the searches that rest or ask
  int asking_ = 0;
  NoOfferCache no_offers_;
};

}  // namespace blomers::federation
