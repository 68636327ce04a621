// The settings that decide how often a resource is sampled.
#pragma once

#include <optional>
#include <vector>

#include "core/units.hpp"

namespace blomers::subagents {

constexpr Seconds shortest_interval{0.1};
constexpr Seconds longest_interval{86'400};

struct PollingSettings {
  std::optional<Seconds> fixed;  ///< in place of adaptive polling
  /// Rising, and never empty.
  std::vector<Seconds> steps{Seconds{5},  Seconds{10}, Seconds{20}, Seconds{30},
                             Seconds{40}, Seconds{60}, Seconds{120}};
  double sensitivity = 0.05;  ///< the change, as a share of the resource, that counts as a move

  friend bool operator==(const PollingSettings&, const PollingSettings&) = default;
};

}  // namespace blomers::subagents
