#include "scheduler/federation/negotiation/no_offer_cache.hpp"

#include <algorithm>

#include "core/backoff.hpp"

namespace blomers::federation {
namespace {

constexpr Seconds max_entry_pause{1800};
constexpr std::size_t max_entries = 256;

}  // namespace

void NoOfferCache::prolong(const std::string& kind, Instant now, Seconds shortest) {
  if (holds(kind, now)) return;  // concurrent searches count as one
  if (no_offers_.size() >= max_entries && !no_offers_.contains(kind))
    no_offers_.erase(
        std::ranges::min_element(no_offers_, {}, [](const auto& entry) { return entry.second.until; }));
  Entry& entry = no_offers_[kind];
  entry.pause = Backoff{shortest, max_entry_pause, 3}.after(entry.pause);
  entry.until = now + entry.pause;
}

bool NoOfferCache::holds(const std::string& kind, Instant now) const {
  const auto found = no_offers_.find(kind);
  return found != no_offers_.end() && now < found->second.until;
}

}  // namespace blomers::federation
