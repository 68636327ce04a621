#include "scheduler/federation/negotiation/droughts.hpp"

#include <algorithm>

namespace blomers::community {
namespace {

constexpr Seconds longest_drought_pause{1800};
constexpr std::size_t most_droughts = 256;

}  // namespace

void Droughts::prolong(const std::string& kind, Instant now, Seconds shortest) {
  if (holds(kind, now)) return;  // searches that ran side by side tell the same news
  if (droughts_.size() >= most_droughts && !droughts_.contains(kind))
    droughts_.erase(
        std::ranges::min_element(droughts_, {}, [](const auto& entry) { return entry.second.until; }));
  Drought& drought = droughts_[kind];
  drought.pause = std::min(std::max(drought.pause * 3, shortest), longest_drought_pause);
  drought.until = now + drought.pause;
}

bool Droughts::holds(const std::string& kind, Instant now) const {
  const auto found = droughts_.find(kind);
  return found != droughts_.end() && now < found->second.until;
}

}  // namespace blomers::community
