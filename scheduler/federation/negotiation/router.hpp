// Routes queries after SORD (self-organising resource discovery): first to the sites that offered for the
// same kind of work before, and then to random neighbours.
#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "scheduler/federation/negotiation/overlay.hpp"

namespace blomers::federation {

class Router {
 public:
  Router(Context& context, const Overlay& overlay) : context_(context), overlay_(overlay) {}

  /// Starts a query, of which `work`, `topic`, `latest` and `survey` are given.
  void launch(Query query, const Round& round);
  /// False for a query that has been here before.
  bool is_new(const Query& query);
  void forward(Query query, const SiteId& from);

  /// Notes that `site` has offered to do work of this kind.
  void learn(const std::string& kind, const Contact& site);
  /// Forgets the sites that a query of this kind goes to first, since they have not answered.
  void unlearn(const std::string& kind);

 private:
  struct KindHistory {
    std::deque<Contact> providers;  ///< the latest first
    Instant last_used;
    Instant next_flood;
  };

  KindHistory& history_for(const std::string& kind);
  void spread(Query query, int fanout, const SiteId& from);

  Context& context_;
  const Overlay& overlay_;
  std::map<std::string, KindHistory> history_;
  std::unordered_set<Serial> seen_;
  std::deque<Serial> seen_in_order_;
};

}  // namespace blomers::federation
