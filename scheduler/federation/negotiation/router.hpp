// Where a query goes next: first to the sites that served its kind before, as in SORD, then to neighbours.
#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "scheduler/federation/negotiation/overlay.hpp"

namespace blomers::federation {

class Router {
 public:
  Router(Context& here, const Overlay& overlay) : here_(here), overlay_(overlay) {}

  /// Starts a query, of which `work`, `topic`, `latest` and `survey` are given.
  void launch(Query query, const Round& round);
  /// False for a query that has been here before.
  bool is_new(const Query& query);
  void pass_on(Query query, const SiteId& from);

  /// Notes that `site` has offered to do work of this kind.
  void learn(const std::string& kind, const Contact& site);
  /// Forgets the sites that a query of this kind goes to first, since they have not answered.
  void unlearn(const std::string& kind);

 private:
  struct Lesson {
    std::deque<Contact> guides;  ///< the latest first
    Instant learnt;
    Instant next_flood;
  };

  Lesson& lesson_for(const std::string& kind);
  void spread(Query query, int fanout, const SiteId& from);

  Context& here_;
  const Overlay& overlay_;
  std::map<std::string, Lesson> run_time_learning_;
  std::unordered_set<Serial> seen_;
  std::deque<Serial> seen_in_order_;
};

}  // namespace blomers::federation
