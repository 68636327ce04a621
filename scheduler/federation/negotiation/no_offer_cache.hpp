// A negative cache of the kinds of work that got no offer, so that similar jobs do not each ask every site.
#pragma once

#include <map>
#include <string>

#include "core/clock.hpp"

namespace blomers::federation {

class NoOfferCache {
 public:
  /// A full search for `kind` brought no offer. The pause after it begins at `shortest`, and triples.
  void prolong(const std::string& kind, Instant now, Seconds shortest);
  void end(const std::string& kind) { no_offers_.erase(kind); }
  void end_all() { no_offers_.clear(); }

  /// Whether it is too soon for another full search.
  bool holds(const std::string& kind, Instant now) const;

 private:
  struct Entry {
    Instant until;
    Seconds pause{0};
  };

  std::map<std::string, Entry> no_offers_;
};

}  // namespace blomers::federation
