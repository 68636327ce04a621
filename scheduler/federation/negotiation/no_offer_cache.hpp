// The kinds of work for which nobody has offered of late, so that like jobs do not each ask everyone.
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
  struct Drought {
    Instant until;
    Seconds pause{0};
  };

  std::map<std::string, Drought> no_offers_;
};

}  // namespace blomers::federation
