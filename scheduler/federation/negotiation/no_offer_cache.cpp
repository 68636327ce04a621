#include "scheduler/federation/negotiation/no_offer_cache.hpp"

#include <algorithm>

#include "core/backoff.hpp"

namespace blomers::federation {
namespace {

constexpr Seconds longest_drought_pause{1800};
constexpr std::size_t most_droughts = 256;

}  // namespace

void NoOfferCache::prolong(const std::string& kind, Instant now, Seconds shortest) {
  if (holds(kind, now)) return;  // searches that ran side by side tell the same news
  if (no_offers_.size() >= most_droughts && !no_offers_.contains(kind))
    no_offers_.erase(
        std::ranges::min_element(no_offers_, {}, [](const auto& entry) { return entry.second.until; }));
  Drought& drought = no_offers_[kind];
  drought.pause = Backoff{shortest, longest_drought_pause, 3}.after(drought.pause);
  drought.until = now + drought.pause;
}

bool NoOfferCache::holds(const std::string& kind, Instant now) const {
  const auto found = no_offers_.find(kind);
  return found != no_offers_.end() && now < found->second.until;
}

}  // namespace blomers::federation
